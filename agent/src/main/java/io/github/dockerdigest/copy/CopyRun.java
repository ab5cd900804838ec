package io.github.dockerdigest.copy;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.base.Lazy;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Copy;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.plan.Reason;
import io.github.dockerdigest.plan.Status;
import io.github.dockerdigest.registry.DirectRepository;
import io.github.dockerdigest.resolve.Platforms;
import io.github.dockerdigest.resolve.Remote;
import io.github.dockerdigest.resolve.TagTarget;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One copy: compares the two tags, sends what is missing, sets the target's tag and reads it back.
 *
 * <p>The target's tag is <em>hidden</em> if the registry accepts pushes but refuses to serve the
 * image, as Harbor and Xray can. This host's history then says what the tag points to.
 */
final class CopyRun {
  private static final Logger LOG = LoggerFactory.getLogger(CopyRun.class);

  private final Copier copier;
  private final Remote remote;
  private final Copy copy;
  private final Supplier<DirectRepository> source;
  private final Supplier<DirectRepository> target;
  private final String tag;
  private final Copier.Logins logins;
  private final CopyHistory history;
  private final Copier.Mode mode;
  private final boolean recheck;

  private Status status = Status.UNKNOWN;
  private @Nullable Digest sourceDigest;
  private @Nullable Digest targetDigest;
  private boolean targetReadable;
  private @Nullable String flappingDetail;
  private BlobCounts counts = BlobCounts.NONE;
  private @Nullable CopyReport workerReport;

  CopyRun(Copier copier, Copy copy, Copier.Logins logins, Copier.Mode mode, boolean recheck) {
    this.mode = mode;
    this.recheck = recheck;
    this.copier = copier;
    this.copy = copy;
    this.logins = logins;
    this.tag = requireNonNull(copy.target().tag());
    this.remote = copier.resolver().remote();
    this.history = new CopyHistory(copier.resolver().state(), copy);
    this.source = Lazy.of(() -> remote.toRead(copy.source().repository(), logins.source()));
    this.target = Lazy.of(() -> remote.toWrite(copy.target().repository(), logins.target()));
  }

  CopyReport report() {
    List<String> changes = List.of();
    ErrorInfo error = null;
    try {
      changes = run();
    } catch (AgentException failure) {
      error = ErrorInfo.of(failure);
    } catch (RuntimeException bug) {
      LOG.debug("unexpected failure", bug);
      error = ErrorInfo.of(AgentException.unexpected(bug));
    }
    if (workerReport != null) {
      return workerReport;
    }
    return new CopyReport(
        copy.target(),
        copy.source(),
        copy.platform(),
        flappingDetail != null && status == Status.CURRENT ? Status.HELD : status,
        flappingDetail == null ? null : Reason.FLAPPING,
        flappingDetail,
        sourceDigest,
        targetDigest,
        counts,
        changes,
        error);
  }

  /** Reads both tags concurrently. If both fail, the source's error is reported. */
  private List<String> run() {
    SourceTag sourceTag = new SourceTag(copier.resolver(), copy, source.get());
    CompletableFuture<Digest> latest =
        CompletableFuture.supplyAsync(sourceTag::latest, task -> Threads.daemon(task).start());
    try {
      readTarget();
    } catch (AgentException failure) {
      sourceDigest = Threads.join(latest);
      throw failure;
    }
    return update(sourceTag, Threads.join(latest));
  }

  /** Returns false if the target's tag is hidden. */
  private boolean readTarget() {
    try {
      targetDigest = target.get().find(tag).orElse(null);
      targetReadable = true;
    } catch (AgentException failure) {
      if (!DirectRepository.isReadRefused(failure)) {
        throw failure;
      }
      LOG.debug("cannot read the target's tag: {}", failure.getMessage());
    }
    return targetReadable;
  }

  /**
   * Returns the digest that the target should have. The status stays unknown if its tag is hidden.
   */
  private Digest compare(SourceTag sourceTag, Digest latest) {
    Digest current = targetReadable ? targetDigest : history.lastCopied().orElse(null);
    TagTarget decided = sourceTag.follow(latest, target.get(), current);
    if (!decided.digest().equals(current)) {
      requireSigned(decided.digest());
    }
    sourceDigest = decided.digest();
    flappingDetail = decided.hold();
    if (targetReadable) {
      status =
          current == null
              ? Status.MISSING
              : current.equals(sourceDigest) ? Status.CURRENT : Status.OUTDATED;
    }
    return decided.digest();
  }

  /**
   * Signing does not change the tag, so equal digests do not show that the target has every
   * signature.
   */
  private boolean lacksAttachments(Digest top) {
    if (copy.source().repository().equals(copy.target().repository())) {
      return false;
    }
    // Both sides have the image's manifests, and Docker Hub counts each GET of one as a pull.
    ManifestReader reader =
        copy.target().repository().onDockerHub()
            ? reader(source.get(), target.get())
            : reader(target.get(), source.get());
    return CopyPlan.lacksAttachments(
        ArtifactGraph.of(source.get(), reader, top, false), target.get(), reader);
  }

  private List<String> update(SourceTag sourceTag, Digest latest) {
    Digest wanted = compare(sourceTag, latest);
    if (status == Status.CURRENT && !recheck && !lacksAttachments(wanted)) {
      return List.of();
    }
    boolean tagIsCorrect = status == Status.CURRENT || isHiddenTagCorrect(wanted);
    boolean needsPlan = mode != Copier.Mode.CHECK || (tagIsCorrect && !targetReadable);
    CopyPlan plan = needsPlan ? plan(wanted) : null;
    boolean complete = tagIsCorrect && plan != null && plan.isEmpty();
    // The tag may no longer be hidden, and may turn out to be correct already.
    if (!complete && !targetReadable && readTarget()) {
      return update(sourceTag, latest);
    }
    String what = describe(wanted, tagIsCorrect);
    if (plan == null) {
      return List.of("would copy " + what);
    }
    if (mode != Copier.Mode.COPY) {
      counts = complete ? counts : plan.estimate();
      targetDigest = tagIsCorrect ? wanted : targetDigest;
      return complete
          ? List.of()
          : List.of("would copy %s (%s)".formatted(what, counts.describe("to send")));
    }
    Optional<CopyWorker> worker = CopyWorker.toSend(plan.estimate());
    if (worker.isPresent()) {
      workerReport = worker.get().run(copy, logins, copier.caller(), recheck);
      return workerReport.changes();
    }
    if (!complete) {
      counts = plan.send(source.get(), wanted, copier.progress());
    }
    Digest before = targetDigest;
    if (status != Status.CURRENT) {
      setTag(wanted, plan.manifest(wanted));
    }
    if (complete) {
      return List.of();
    }
    history.add(copier.resolver().clock().instant(), copier.caller(), before, wanted, counts);
    return List.of("copied %s (%s)".formatted(what, counts.describe("sent")));
  }

  /**
   * If the source is given by digest, that digest is verified. With a platform, it is the index and
   * {@code wanted} is only one of its manifests.
   */
  private void requireSigned(Digest wanted) {
    copier
        .resolver()
        .open(copy.source(), logins.source())
        .requireSigned(
            requireNonNullElse(copy.source().digest(), wanted),
            copy.platform() == null ? Platforms.ALL : Platforms.only(copy.platform()));
  }

  private CopyPlan plan(Digest wanted) {
    ManifestReader reader = reader(source.get());
    return new CopyPlan(ArtifactGraph.of(source.get(), reader, wanted, true), target.get(), reader);
  }

  private String describe(Digest wanted, boolean tagIsCorrect) {
    String change =
        tagIsCorrect
            ? "what was missing of " + wanted
            : wanted + (targetDigest == null ? "" : " over " + targetDigest);
    return change + " from " + copy.source().familiar();
  }

  /** Whether the hidden tag already points to {@code wanted}, according to this host's history. */
  private boolean isHiddenTagCorrect(Digest wanted) {
    return status == Status.UNKNOWN
        && history.lastCopied().equals(Optional.of(wanted))
        && target.get().presenceOf(wanted) == DirectRepository.Presence.REFUSED;
  }

  private void setTag(Digest wanted, RawManifest top) {
    Digest acknowledged = top.pushTo(target.get(), tag).orElse(wanted);
    Digest stored = readBack().orElse(acknowledged);
    targetDigest = stored;
    if (!top.hasDigest(stored)) {
      status = Status.OUTDATED;
      throw new AgentException(
          ErrorCode.DIGEST_MISMATCH,
          "%s was set to %s, but its registry now gives %s; check that nothing else pushes this tag, and that the registry does not convert manifests"
              .formatted(copy.target().familiar(), wanted, stored));
    }
    status = Status.CURRENT;
  }

  /** Empty if the tag is hidden. */
  private Optional<Digest> readBack() {
    try {
      return Optional.of(target.get().digestOf(tag));
    } catch (AgentException failure) {
      if (DirectRepository.isReadRefused(failure)) {
        return Optional.empty();
      }
      throw failure;
    }
  }

  private ManifestReader reader(DirectRepository... inOrder) {
    return new ManifestReader(remote.manifests(), List.of(inOrder));
  }
}
