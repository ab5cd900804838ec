package io.github.dockerdigest.resolve;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The {@code resolve} command: from names to digests that can be pulled. It needs no engine. */
public final class Resolve {
  private static final int CONCURRENT_IMAGES = 32;

  /**
   * The result for one name. Its fields are the command's JSON output.
   *
   * @param pinned the name as typed, with its tag and the digest
   */
  public record Result(
      String image,
      @Nullable String pinned,
      @Nullable Digest remoteDigest,
      @Nullable ErrorInfo error) {}

  private final Resolver resolver;
  private final @Nullable Platform platform;

  /** With a platform, the result is the digest of that platform's manifest. */
  public Resolve(Resolver resolver, @Nullable Platform platform) {
    this.resolver = resolver;
    this.platform = platform;
  }

  public List<Result> all(List<String> names) {
    Map<Reference, CompletableFuture<Digest>> digests = new ConcurrentHashMap<>();
    List<Reference> distinct =
        names.stream().flatMap(name -> Reference.tryParse(name).stream()).distinct().toList();
    Threads.map(
        distinct,
        CONCURRENT_IMAGES,
        image -> Optional.ofNullable(digests.put(image, attempt(image))));
    return names.stream().map(name -> result(name, digests)).toList();
  }

  private static Result result(String name, Map<Reference, CompletableFuture<Digest>> digests) {
    String displayName =
        Reference.tryParse(name).map(Reference::toString).orElse(Reference.asTyped(name));
    try {
      Reference image = Reference.parse(name);
      Digest digest = Threads.join(requireNonNull(digests.get(image)));
      String typed = name.replaceFirst("@.*", "");
      boolean implicitTag = image.tag() != null && typed.lastIndexOf(':') <= typed.lastIndexOf('/');
      return new Result(
          displayName, typed + (implicitTag ? ":" + image.tag() : "") + "@" + digest, digest, null);
    } catch (AgentException failure) {
      return new Result(displayName, null, null, ErrorInfo.of(failure));
    }
  }

  /** Runs on this thread. The future holds the digest or the error. */
  private CompletableFuture<Digest> attempt(Reference image) {
    ImageResolver lookup = resolver.open(image);
    return CompletableFuture.supplyAsync(
        () -> platform == null ? lookup.resolveAndVerify() : lookup.resolveAndVerify(platform),
        Runnable::run);
  }
}
