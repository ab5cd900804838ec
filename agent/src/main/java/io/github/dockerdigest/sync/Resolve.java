package io.github.dockerdigest.sync;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.PlatformImage;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.TagVersion;
import io.github.dockerdigest.resolve.RemoteImages;
import io.github.dockerdigest.resolve.TagTracker;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code resolve}: from names to digests that are proven to be pullable. It needs no engine. */
public final class Resolve {
  /**
   * One name's result. Its fields are public, as JSON.
   *
   * @param pinned the name as typed, with its tag and the digest
   */
  public record Result(
      String image,
      @Nullable String pinned,
      @Nullable Digest remoteDigest,
      @Nullable ErrorInfo error) {}

  private final Host host;

  public Resolve(Host host) {
    this.host = host;
  }

  public List<Result> all(List<String> names) {
    Map<Reference, CompletableFuture<Digest>> digests = new ConcurrentHashMap<>();
    List<Reference> distinct =
        names.stream().flatMap(name -> Reference.tryParse(name).stream()).distinct().toList();
    Threads.map(
        distinct,
        Sync.IMAGES_AT_ONCE,
        image -> Optional.ofNullable(digests.put(image, attempt(image))));
    return names.stream().map(name -> result(name, digests)).toList();
  }

  /** What a tag points at. A digest is proven when it is first seen, and then costs one request. */
  public Digest latest(Reference image) {
    if (image.digest() != null) {
      return image.digest();
    }
    RemoteImages remote = host.remote().open(image.repository(), Optional.empty());
    Digest lastAnswer = host.state().images().get(image).observed().answer();
    Digest top = follow(image, remote, lastAnswer);
    if (!top.equals(lastAnswer)) {
      accept(image, remote, top);
    }
    return top;
  }

  private static Result result(String name, Map<Reference, CompletableFuture<Digest>> digests) {
    String shown =
        Reference.tryParse(name).map(Reference::toString).orElse(Reference.asTyped(name));
    try {
      Reference image = Reference.parse(name);
      Digest digest = Threads.join(requireNonNull(digests.get(image)));
      String typed = name.replaceFirst("@.*", "");
      boolean implicitTag = image.tag() != null && typed.lastIndexOf(':') <= typed.lastIndexOf('/');
      return new Result(
          shown, typed + (implicitTag ? ":" + image.tag() : "") + "@" + digest, digest, null);
    } catch (AgentException failure) {
      return new Result(shown, null, null, ErrorInfo.of(failure));
    }
  }

  private CompletableFuture<Digest> attempt(Reference image) {
    return CompletableFuture.supplyAsync(() -> digestOf(image), Runnable::run);
  }

  private Digest digestOf(Reference image) {
    RemoteImages remote = host.remote().open(image.repository(), Optional.empty());
    Digest lastAnswer = host.state().images().get(image).observed().answer();
    Platform platform = host.options().policy().platform();
    Digest top = image.digest();
    if (top == null) {
      top =
          platform == null || host.remote().offline()
              ? follow(image, remote, lastAnswer)
              : followOn(platform, image, remote, lastAnswer);
    }
    boolean proven = host.remote().offline() && top.equals(lastAnswer);
    if (platform != null) {
      PlatformImage selected = remote.select(top, platform);
      if (!proven) {
        remote.prove(selected);
      }
      if (image.digest() == null && !host.remote().offline()) {
        host.observe(keyOf(image, platform), seen -> seen.answered(selected.release().digest()));
      }
      return selected.manifestDigest();
    }
    if (!proven) {
      accept(image, remote, top);
    }
    return top;
  }

  /** Reads only this platform, as a registry may lack the manifests of the others. */
  private Digest followOn(
      Platform platform, Reference image, RemoteImages remote, @Nullable Digest hostsAnswer) {
    Reference key = keyOf(image, platform);
    Digest lastAnswer = host.state().images().get(key).observed().answer();
    Digest known = lastAnswer == null ? hostsAnswer : lastAnswer;
    return new TagTracker(
            host.state(), host.clock(), key, top -> TagVersion.of(remote.select(top, platform)))
        .follow(remote.answer(requireNonNull(image.tag())), Stream.ofNullable(known).toList())
        .keeping(known)
        .digestWithWarning(image);
  }

  /** An answer that is proven for one platform only is none for the whole tag. */
  private static Reference keyOf(Reference image, Platform platform) {
    return TagTracker.keyOf(image, "resolve " + platform);
  }

  private Digest follow(Reference image, RemoteImages remote, @Nullable Digest lastAnswer) {
    String tag = requireNonNull(image.tag());
    return host.remote().offline()
        ? remote.head(tag, lastAnswer)
        : new TagTracker(host.state(), host.clock(), image, remote::version)
            .follow(remote.answer(tag), List.of())
            .keeping(lastAnswer)
            .digestWithWarning(image);
  }

  private void accept(Reference image, RemoteImages remote, Digest top) {
    remote.proveWhole(top);
    host.observe(image, seen -> seen.answered(top));
  }
}
