package io.github.dockerdigest.reconcile;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.observe.Observer;
import io.github.dockerdigest.plan.Change;
import io.github.dockerdigest.plan.DeployState;
import io.github.dockerdigest.plan.Event;
import io.github.dockerdigest.plan.ImageRecord;
import io.github.dockerdigest.plan.Reason;
import io.github.dockerdigest.plan.RollbackHistory;
import io.github.dockerdigest.plan.Status;
import io.github.dockerdigest.plan.Update;
import io.github.dockerdigest.spec.Caller;
import io.github.dockerdigest.spec.Group;
import io.github.dockerdigest.spec.ImageSpec;
import io.github.dockerdigest.spec.ImageSpec.Origin;
import io.github.dockerdigest.spec.Selection;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.workload.HostImages;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The {@code rollback} command: restores an image's previous {@link Content}, and quarantines the
 * current content so that it is not deployed again. The images of its {@link Group} that were
 * updated with it are rolled back too. The registry is needed only if a prune has removed the
 * previous content.
 */
public final class ManualRollback {
  private static final Logger LOG = LoggerFactory.getLogger(ManualRollback.class);

  private static final Duration REGISTRY_WAIT = Duration.ofSeconds(2);

  private final Reconciler reconciler;
  private final State state;
  private final PrunedImages pruned;
  private final Reference image;
  private final ImageSpec spec;
  private final @Nullable String to;

  /** {@code to} is the user's text for {@code --to}; null for the previous content. */
  public ManualRollback(Reconciler reconciler, Reference image, @Nullable String to) {
    this.reconciler = reconciler;
    this.state = reconciler.recovery().state();
    this.pruned = new PrunedImages(reconciler.updater(), state);
    this.image = image;
    this.spec = ImageSpec.of(image, Caller.COMMAND, Origin.ROLLBACK, Selection.EVERYTHING);
    this.to = to;
  }

  public List<ImageReport> run() {
    Recovery recovery = reconciler.recovery();
    List<Update> own =
        state.journal().unfinished().stream()
            .filter(update -> update.references().contains(image))
            .toList();
    recovery
        .resume(recovery.interrupted().stream().filter(update -> !own.contains(update)).toList())
        .forEach((update, outcome) -> LOG.warn("{}: {}", update.name(), outcome.summary()));
    Outcome outcome = recovery.resumeAll(image);
    List<Applied> otherImages = List.of();
    try {
      // A user who repeats an interrupted command does not mean to go back twice.
      if (outcome.error() == null
          && own.stream().noneMatch(Update::isRollback)
          && !isBackAlready()) {
        Optional<Digest> target = target();
        target.filter(this::needsPull).ifPresent(digest -> pruned.pull(image, digest));
        pruned.pullForGroupOf(image);
        Reconciler offline = reconcilerFor(target);
        Applied applied = offline.apply(spec, offline.plan(spec, reconciler.inventory()));
        outcome = outcome.then(applied.outcome());
        otherImages = applied.otherImages();
      }
    } catch (AgentException error) {
      outcome = outcome.then(Outcome.failed(error));
    }
    return Stream.concat(
            Stream.of(report(reconciler.tagInUseAfterRollback(image), outcome)),
            otherImages.stream()
                .map(
                    each ->
                        report(
                            reconciler.tagInUseAfterRollback(each.plan().spec().image()),
                            each.outcome())))
        .toList();
  }

  /** Changes nothing, and pulls nothing. */
  public Reconciler.Plan preview() {
    PlannedUpdate update;
    try {
      update = isBackAlready() ? PlannedUpdate.of(image, List.of(), null) : steps();
    } catch (AgentException refusal) {
      update = PlannedUpdate.of(image, List.of(), refusal);
    }
    PlannedUpdate planned = update;
    return new Reconciler.Plan(
        planned.images().stream()
            .map(Reference::parse)
            .map(each -> report(each, Outcome.NOTHING).after(planned.outcomeOf(each)))
            .toList(),
        planned.steps().isEmpty() ? List.of() : List.of(planned));
  }

  /**
   * The registry's cached answer is outdated if someone has pulled by hand. So unless it shows the
   * quarantine that a rollback leaves, this asks the registry, briefly, and ignores its failure.
   */
  private ImageReport report(Reference tag, Outcome outcome) {
    ImageReport cached = reconciler.reportOffline(tag, outcome);
    if (cached.reason() == Reason.QUARANTINED || outcome.error() != null) {
      return cached;
    }
    ImageReport current =
        reconciler
            .with(reconciler.observer().until(Deadline.after(REGISTRY_WAIT)))
            .report(tag, Outcome.NOTHING);
    return current.status() == Status.UNKNOWN
        ? cached
        : reconciler.recorded(current.after(outcome));
  }

  private PlannedUpdate steps() {
    Optional<Digest> target = target();
    if (target.filter(this::needsPull).isPresent()) {
      String why = "this host no longer has it";
      return PlannedUpdate.of(
          image,
          List.of(
              new Change(Change.Verb.PULL, image.toString(), target.get().toString(), why),
              new Change(
                  Change.Verb.ROLL_BACK,
                  image.toString(),
                  "the tag and its workloads to " + target.get(),
                  "by command")),
          null);
    }
    Reconciler offline = reconcilerFor(target);
    return offline.preview(spec, offline.plan(spec, reconciler.inventory()));
  }

  /** Going back a second version would quarantine the content that works. */
  private boolean isBackAlready() {
    if (to != null) {
      return hasEverywhere(history().find(to));
    }
    Optional<Event> rollback = history().automaticRollback().filter(event -> runs(event.to()));
    rollback.ifPresent(
        event ->
            LOG.warn(
                "{} is back already: the agent rolled it back at {}; to go further, use --to with a"
                    + " digest from `docker-digest history`",
                image.familiar(),
                event.time().truncatedTo(ChronoUnit.SECONDS)));
    return rollback.isPresent();
  }

  private boolean hasEverywhere(Digest chosen) {
    ImageReport now = reconciler.reportOffline(image, Outcome.NOTHING);
    // A service is stale if the registry has other content, and a container if the local tag has.
    boolean has =
        chosen.equals(now.localDigest())
            && now.containers().stream().noneMatch(ImageReport.Workload::stale)
            && reconciler.inventory().servicesOf(image).stream()
                .allMatch(service -> service.digest().equals(Optional.of(chosen)));
    if (has) {
      LOG.warn("{} is back already: it has {}", image.familiar(), chosen);
    }
    return has;
  }

  /** False if someone has deployed other content since. */
  private boolean runs(@Nullable Digest restored) {
    Digest local = localDigest();
    return local == null || local.equals(restored);
  }

  private @Nullable Digest localDigest() {
    return reconciler.reportOffline(image, Outcome.NOTHING).localDigest();
  }

  /**
   * The digest to restore; empty to let the planner choose among the previous images on the host.
   */
  private Optional<Digest> target() {
    ImageRecord record = state.images().get(image);
    if (to == null) {
      return pruned.includesPreviousOf(record) ? history().before(localDigest()) : Optional.empty();
    }
    Digest chosen = history().find(to);
    if (record.quarantine().stream().anyMatch(version -> version.digest().equals(chosen))) {
      throw new AgentException(
          ErrorCode.NO_PREVIOUS_IMAGE,
          "%s is quarantined; choose another digest, or run `docker-digest unquarantine %s` first"
              .formatted(chosen, image.familiar()));
    }
    if (!history().hasRun(chosen) && !isRunning(chosen)) {
      Observer observer = reconciler.observer();
      observer.open(image).requireSigned(chosen, observer.platformsToPull(spec, null));
    }
    return Optional.of(chosen);
  }

  private boolean isRunning(Digest digest) {
    Optional<Digest> id =
        images().findByDigest(image.repository(), digest, Stream.empty()).map(LocalImage::id);
    return reconciler.inventory().createdFrom(List.of(image)).stream()
        .anyMatch(each -> !each.stopped() && id.equals(Optional.of(each.imageId())));
  }

  /** The nodes of a swarm pull for themselves. */
  private boolean needsPull(Digest digest) {
    DeployState deployed = state.images().get(image).deployed();
    return (images().find(image, null).isPresent() || deployed.last().tagged() != null)
        && images().findByDigest(image.repository(), digest, deployed.keptIds()).isEmpty();
  }

  private Reconciler reconcilerFor(Optional<Digest> target) {
    Observer observer = reconciler.observer();
    return reconciler
        .with(
            target.map(digest -> observer.by(observer.intervention().to(digest))).orElse(observer))
        .offline();
  }

  private RollbackHistory history() {
    return RollbackHistory.of(image, state.history().readable());
  }

  private HostImages images() {
    return reconciler.observer().images();
  }
}
