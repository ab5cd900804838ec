package io.github.dockerdigest.copy;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Lazy;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Copy;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Repository;
import io.github.dockerdigest.plan.Reason;
import io.github.dockerdigest.plan.Status;
import io.github.dockerdigest.registry.DirectRepository;
import io.github.dockerdigest.registry.ReadRefused;
import io.github.dockerdigest.registry.Registries;
import io.github.dockerdigest.resolve.Remote;
import io.github.dockerdigest.resolve.TagTarget;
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
  private final CopyHistory history;

  private Status status = Status.UNKNOWN;
  private @Nullable Digest sourceDigest;
  private @Nullable Digest targetDigest;
  private @Nullable String hold;
  private BlobCounts counts = BlobCounts.NONE;

  CopyRun(Copier copier, Copy copy, Copier.Logins logins) {
    this.copier = copier;
    this.copy = copy;
    this.tag = requireNonNull(copy.target().tag());
    this.remote = copier.resolver().remote();
    this.history = new CopyHistory(copier.resolver().state(), copy);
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
    ErrorInfo error = null;
    try {
      Digest wanted = compare();
      if (status != Status.CURRENT || recheck || lacksAttachments(wanted)) {
        changes = act(wanted, mode);
      }
    } catch (AgentException failure) {
      error = ErrorInfo.of(failure);
    } catch (RuntimeException bug) {
      LOG.debug("unexpected failure", bug);
      error = ErrorInfo.of(AgentException.unexpected(bug));
    }
    return new CopyReport(
        copy.target(),
        copy.source(),
        copy.platform(),
        hold != null && status == Status.CURRENT ? Status.HELD : status,
        hold == null ? null : Reason.FLAPPING,
        hold,
        sourceDigest,
        targetDigest,
        counts,
        changes,
        error);
  }

  /**
   * Asks both sides at once, and gives the digest that the target should have. The status stays
   * unknown if a pull policy hides the target's tag.
   */
  private Digest compare() {
    SourceTag sourceTag = new SourceTag(copier.resolver(), copy, source.get());
    CompletableFuture<Digest> answer =
        CompletableFuture.supplyAsync(sourceTag::answer, task -> Threads.daemon(task).start());
    AgentException targetFailure = null;
    boolean readable = true;
    try {
      targetDigest = target.get().find(tag).orElse(null);
    } catch (ReadRefused refused) {
      LOG.debug("pushing without knowing what the target has: {}", refused.getMessage());
      readable = false;
    } catch (AgentException failure) {
      targetFailure = failure;
    }
    Digest offered = Threads.join(answer);
    if (targetFailure != null) {
      sourceDigest = offered;
      throw targetFailure;
    }
    TagTarget decided =
        sourceTag.follow(
            offered, target.get(), readable ? targetDigest : history.lastCopied().orElse(null));
    Digest wanted = decided.digest();
    sourceDigest = wanted;
    hold = decided.hold();
    if (readable) {
      status =
          targetDigest == null
              ? Status.MISSING
              : wanted.equals(targetDigest) ? Status.CURRENT : Status.OUTDATED;
    }
    return wanted;
  }

  /** Signing moves no tag, so equal digests do not show that the target has every signature. */
  private boolean lacksAttachments(Digest top) {
    if (copy.source().repository().equals(copy.target().repository())) {
      return false;
    }
    // Both sides have the image's manifests, and Docker Hub counts each GET of one as a pull.
    DocumentReader reader =
        copy.target().repository().onDockerHub()
            ? reader(source.get(), target.get())
            : reader(target.get(), source.get());
    return CopyPlan.lacksAttachments(
        ArtifactGraph.of(source.get(), reader, top, false), target.get(), reader);
  }

  private List<String> act(Digest wanted, Copier.Mode mode) {
    boolean inPlace = status == Status.CURRENT || isHiddenInPlace(wanted);
    String move =
        inPlace
            ? "what was missing of " + wanted
            : wanted + (targetDigest == null ? "" : " over " + targetDigest);
    String what = move + " from " + copy.source().familiar();
    if (mode == Copier.Mode.CHECK && (status == Status.CURRENT || !inPlace)) {
      return List.of("would copy " + what);
    }
    DocumentReader reader = reader(source.get());
    ArtifactGraph cargo = ArtifactGraph.of(source.get(), reader, wanted, true);
    CopyPlan shipment = new CopyPlan(cargo, target.get(), reader);
    boolean complete = inPlace && shipment.isEmpty();
    if (mode != Copier.Mode.COPY) {
      counts = complete ? counts : shipment.forecast();
      targetDigest = inPlace ? wanted : targetDigest;
      return complete
          ? List.of()
          : List.of("would copy %s (%s)".formatted(what, counts.describe("to send")));
    }
    if (!complete) {
      counts = shipment.deliver(source.get(), wanted, copier.progress());
    }
    Digest before = targetDigest;
    if (status != Status.CURRENT) {
      setTag(wanted, requireNonNull(cargo.manifests().get(wanted)));
    }
    if (complete) {
      return List.of();
    }
    history.add(copier.resolver().clock().instant(), copier.caller(), before, wanted, counts);
    return List.of("copied %s (%s)".formatted(what, counts.describe("sent")));
  }

  /** Whether the image that a pull policy hides under the tag seems to be this one already. */
  private boolean isHiddenInPlace(Digest wanted) {
    return status == Status.UNKNOWN
        && history.lastCopied().equals(Optional.of(wanted))
        && target.get().presenceOf(wanted) == DirectRepository.Presence.REFUSED;
  }

  private void setTag(Digest wanted, Document top) {
    Digest acknowledged = top.pushTo(target.get(), tag).orElse(wanted);
    Digest stored = readBack().orElse(acknowledged);
    targetDigest = stored;
    if (!top.hasDigest(stored)) {
      status = Status.OUTDATED;
      throw new AgentException(
          ErrorKind.BAD_RESPONSE,
          "%s was set to %s, but its registry now gives %s; check that nothing else pushes this tag, and that the registry does not convert manifests"
              .formatted(copy.target().familiar(), wanted, stored));
    }
    status = Status.CURRENT;
  }

  /** Empty if a pull policy hides the tag. */
  private Optional<Digest> readBack() {
    try {
      return Optional.of(target.get().digestOf(tag));
    } catch (AgentException failure) {
      if (failure.getCause() instanceof ReadRefused) {
        return Optional.empty();
      }
      throw failure;
    }
  }

  private DocumentReader reader(DirectRepository... inOrder) {
    return new DocumentReader(remote.manifests(), List.of(inOrder));
  }

  private Function<Deadline, Optional<Credentials>> credentials(
      Repository side, Optional<Credentials> login) {
    return deadline -> remote.credentials(side, login, deadline);
  }
}
