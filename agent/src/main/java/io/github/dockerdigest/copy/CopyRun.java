package io.github.dockerdigest.copy;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Failure;
import io.github.dockerdigest.base.Lazy;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Copy;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageTree;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.image.Repository;
import io.github.dockerdigest.plan.Status;
import io.github.dockerdigest.registry.DirectRepository;
import io.github.dockerdigest.registry.Registries;
import io.github.dockerdigest.resolve.Remote;
import io.github.dockerdigest.state.Event;
import io.github.dockerdigest.sync.Host;
import io.github.dockerdigest.sync.Problem;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One copy, from the look at both tags to the proof that they agree. */
final class CopyRun {
  private static final Logger LOG = LoggerFactory.getLogger(CopyRun.class);

  private final Copier copier;
  private final Remote remote;
  private final Copy copy;
  private final Supplier<DirectRepository> source;
  private final Supplier<DirectRepository> target;
  private final String tag;

  private Status status = Status.UNKNOWN;
  private @Nullable Digest sourceDigest;
  private @Nullable Digest targetDigest;
  private BlobCounts counts = BlobCounts.NONE;

  CopyRun(Copier copier, Copy copy, Copier.Logins logins) {
    this.copier = copier;
    this.copy = copy;
    this.tag = requireNonNull(copy.target().tag());
    this.remote = copier.host().remote();
    Repository from = copy.source().repository();
    Repository to = copy.target().repository();
    Supplier<Registries> registries = remote.registries();
    this.source =
        Lazy.of(
            () ->
                registries
                    .get()
                    .toRead(from, credentials(from, logins.source()), remote.timeout()));
    this.target =
        Lazy.of(
            () -> registries.get().toWrite(to, credentials(to, logins.target()), remote.timeout()));
  }

  CopyReport report(Copier.Mode mode, boolean recheck) {
    List<String> changes = List.of();
    Problem error = null;
    try {
      Digest wanted = compare();
      if (status != Status.CURRENT || recheck) {
        changes = act(wanted, mode);
      }
    } catch (Failure failure) {
      error = Problem.of(failure);
    } catch (RuntimeException bug) {
      LOG.debug("unexpected failure", bug);
      error = Problem.of(Failure.unexpected(bug));
    }
    return new CopyReport(
        copy.target(),
        copy.source(),
        copy.platform(),
        status,
        sourceDigest,
        targetDigest,
        counts,
        changes,
        error);
  }

  /** Asks both sides at once, and gives the digest that the target should have. */
  private Digest compare() {
    CompletableFuture<Digest> answer =
        CompletableFuture.supplyAsync(this::wanted, task -> Threads.daemon(task).start());
    Failure targetFailure = null;
    try {
      targetDigest = target.get().find(tag).orElse(null);
    } catch (Failure failure) {
      targetFailure = failure;
    }
    Digest wanted = Threads.join(answer);
    sourceDigest = wanted;
    if (targetFailure != null) {
      throw targetFailure;
    }
    status =
        targetDigest == null
            ? Status.MISSING
            : wanted.equals(targetDigest) ? Status.CURRENT : Status.OUTDATED;
    return wanted;
  }

  private Digest wanted() {
    Reference name = copy.source();
    Digest top =
        name.digest() != null ? name.digest() : source.get().digestOf(requireNonNull(name.tag()));
    Platform platform = copy.platform();
    if (platform == null) {
      return top;
    }
    try {
      return new ImageTree(
              digest -> cached(digest, () -> source.get().manifest(digest)),
              config -> cached(config.digest(), () -> source.get().config(config)))
          .select(top, platform)
          .manifestDigest();
    } catch (Failure failure) {
      throw failure.within("cannot narrow " + name.familiar());
    }
  }

  /** The cache is checked against the digest, so it saves requests and cannot change an answer. */
  private byte[] cached(Digest digest, Supplier<byte[]> fetch) {
    return remote
        .documents()
        .get(digest)
        .orElseGet(
            () -> {
              byte[] document = fetch.get();
              remote.documents().put(digest, document);
              return document;
            });
  }

  private List<String> act(Digest wanted, Copier.Mode mode) {
    String move =
        status == Status.CURRENT
            ? "what was missing of " + wanted
            : wanted + (targetDigest == null ? "" : " over " + targetDigest);
    String what = move + " from " + copy.source().familiar();
    if (mode == Copier.Mode.CHECK) {
      return List.of("would copy " + what);
    }
    Cargo cargo = Cargo.of(source.get(), wanted);
    Shipment shipment = new Shipment(cargo, target.get());
    if (status == Status.CURRENT && shipment.isEmpty()) {
      return List.of();
    }
    if (mode == Copier.Mode.DRY_RUN) {
      counts = shipment.forecast();
      return List.of("would copy %s (%s)".formatted(what, counts.describe("to send")));
    }
    counts = shipment.deliver(source.get(), wanted, copier.progress());
    Digest before = targetDigest;
    if (status != Status.CURRENT) {
      setTag(requireNonNull(cargo.manifests().get(wanted)));
    }
    record(before, wanted);
    return List.of("copied %s (%s)".formatted(what, counts.describe("sent")));
  }

  private void setTag(Document top) {
    top.pushTo(target.get(), tag);
    Digest stored = target.get().digestOf(tag);
    targetDigest = stored;
    if (!top.hasDigest(stored)) {
      status = Status.OUTDATED;
      throw new Failure(
          ErrorKind.BAD_RESPONSE,
          "%s was set to %s, but its registry now gives %s; check that nothing else pushes this tag, and that the registry does not convert manifests"
              .formatted(copy.target().familiar(), sourceDigest, stored));
    }
    status = Status.CURRENT;
  }

  /** For {@code history} and notifications. No copy ever reads it. */
  private void record(@Nullable Digest before, Digest after) {
    Host host = copier.host();
    Event event =
        new Event(
            host.clock().instant().truncatedTo(ChronoUnit.MILLIS),
            copy.target(),
            Event.Action.COPIED,
            before,
            after,
            "from %s (%s)".formatted(copy.source().familiar(), counts.describe("sent")),
            List.of(),
            host.door());
    host.state().ifPossible(() -> host.state().history().add(event));
  }

  private Function<Deadline, Optional<Credentials>> credentials(
      Repository side, Optional<Credentials> login) {
    return deadline -> remote.credentials(side, login, deadline);
  }
}
