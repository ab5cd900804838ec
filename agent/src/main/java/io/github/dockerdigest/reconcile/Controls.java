package io.github.dockerdigest.reconcile;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.observe.TrackedTags;
import io.github.dockerdigest.plan.Update;
import io.github.dockerdigest.spec.Caller;
import io.github.dockerdigest.spec.ImageSpec;
import io.github.dockerdigest.spec.ImageSpec.Origin;
import io.github.dockerdigest.spec.Selection;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** The commands with which an operator overrides what the agent would do. They need no registry. */
public record Controls(Reconciler reconciler) {
  /**
   * Restores an image's previous content, and quarantines the current one. Its group goes back with
   * it.
   */
  public List<ImageReport> rollback(Reference named) {
    Recovery recovery = reconciler.recovery();
    Reference image = tagInUse(named);
    List<Update> own =
        recovery.state().journal().unfinished().stream()
            .filter(update -> update.references().contains(image))
            .toList();
    recovery
        .resume(recovery.interrupted().stream().filter(update -> !own.contains(update)).toList())
        .forEach(Controls::logResumed);
    Outcome outcome = recovery.resumeAll(image);
    List<Applied> companions = List.of();
    // A user who repeats an interrupted command does not mean to go back twice.
    if (outcome.error() == null && own.stream().noneMatch(Update::isRollback)) {
      ImageSpec spec = ImageSpec.of(image, Caller.COMMAND, Origin.ROLLBACK, Selection.EVERYTHING);
      try {
        Applied applied =
            reconciler.apply(spec, reconciler.offline().plan(spec, reconciler.inventory()));
        outcome = outcome.then(applied.outcome());
        companions = applied.companions();
      } catch (AgentException error) {
        outcome = outcome.then(Outcome.failed(error));
      }
    }
    return Stream.concat(
            Stream.of(reconciler.reportOffline(image, outcome)),
            companions.stream()
                .map(each -> reconciler.reportOffline(each.plan().spec().image(), each.outcome())))
        .toList();
  }

  public ImageReport unquarantine(Reference image) {
    try {
      return reconciler.reportOffline(
          image,
          reconciler
              .updater()
              .runner()
              .locked(image, () -> reconciler.recorder().liftQuarantine(image)));
    } catch (AgentException error) {
      return reconciler.reportOffline(image, Outcome.failed(error));
    }
  }

  private static void logResumed(Update update, Outcome outcome) {
    LoggerFactory.getLogger(Controls.class).warn("{}: {}", update.name(), outcome.summary());
  }

  /** Without an engine, the rollback itself reports the error. */
  private Reference tagInUse(Reference named) {
    try {
      return new TrackedTags(reconciler.recovery().state().images(), reconciler.inventory())
          .inUse(named);
    } catch (AgentException noEngine) {
      return named;
    }
  }
}
