package io.github.dockerdigest.sync;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.spec.Action;
import io.github.dockerdigest.state.Declared;
import io.github.dockerdigest.workload.Inventory;
import io.github.dockerdigest.workload.Selection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * One look of the resident agent at every image. Only those that are due cost a request, and only
 * they can be changed.
 */
public final class Round {
  /** Nobody waits for a round, and each image in hand costs three threads' memory. */
  private static final int IMAGES_AT_ONCE = 8;

  /** One image's result, and whether its registry was asked for it. */
  public record Result(ImageReport report, boolean asked) {}

  private final Host host;
  private final Action action;
  private final Predicate<Reference> due;
  private final Map<String, ImageReport> earlier;

  /** {@code earlier} has the last round's results, by image. */
  public Round(
      Host host, Action action, Predicate<Reference> due, Map<String, ImageReport> earlier) {
    this.host = host;
    this.action = action;
    this.due = due;
    this.earlier = earlier;
  }

  /** Throws where the engine cannot be asked. */
  public List<Result> run() {

    Inventory inventory = Inventory.of(host.engine());
    List<Subject> subjects = new Subjects(host, inventory, Sync.Request.of(List.of())).list();
    List<Result> results =
        Threads.map(subjects, IMAGES_AT_ONCE, subject -> look(subject, inventory)).stream()
            .map(Supplier::get)
            .toList();
    Canary.watch(host, host.state().images().all());
    Fact.record(host, results.stream().map(Result::report).toList(), Fact.Scope.EVERY_IMAGE);
    return results;
  }

  /** With no engine, the images that the settings name are still resolved. */
  public List<Result> runWithout(AgentException noEngine) {

    return Threads.map(
        host.options().images(),
        IMAGES_AT_ONCE,
        image -> {
          ImageReport before = earlier.get(image.toString());
          if (before != null && !due.test(image)) {
            return new Result(before, false);
          }
          try {
            return new Result(
                ImageReport.failed(image, noEngine)
                    .resolvedTo(host.resolver().open(image).resolve()),
                true);
          } catch (AgentException failure) {
            return new Result(ImageReport.failed(image, failure), true);
          }
        });
  }

  /** Observes now, alongside the others. What it gives is run later, one image at a time. */
  private Supplier<Result> look(Subject subject, Inventory inventory) {
    if (subject instanceof Subject.Settled settled) {
      return () -> new Result(settled.report(), false);
    }
    Goal goal = withWorkloads(((Subject.Open) subject).goal());
    Reference image = goal.image();
    try {
      Optional<ImageReport> standing =
          due.test(image) ? Optional.empty() : stillStanding(goal, inventory);
      if (standing.isPresent()) {
        return () -> new Result(standing.get(), false);
      }
      Assessment found = Assessor.assess(host, goal, inventory);
      boolean act = due.test(image) && mayChange(image) && found.hasWork();
      return () -> new Result(act ? converge(found) : ImageReport.of(found), true);
    } catch (EngineUnavailableException lost) {
      throw lost;
    } catch (AgentException failure) {
      return () -> new Result(ImageReport.failed(image, failure), true);
    }
  }

  /** The last result holds for as long as the local tag has not moved. */
  private Optional<ImageReport> stillStanding(Goal goal, Inventory inventory) {
    ImageReport before = earlier.get(goal.image().toString());
    if (before == null || before.platform() == null) {
      return Optional.empty();
    }
    ImageReport now =
        ImageReport.of(Assessor.assess(host.with(host.remote().fromCacheOnly()), goal, inventory));
    return Objects.equals(before.localDigest(), now.localDigest())
        ? Optional.of(before.withWorkloadsOf(now))
        : Optional.empty();
  }

  private ImageReport converge(Assessment found) {
    try {
      // Puppet may have named the image, or moved the tag further, while this waited for the lock.
      return host.locked(
          () -> {
            Goal goal = found.goal();
            Host afresh = host.with(host.remote().withCache(host.remote().digests().withoutTags()));
            Goal bound =
                withWorkloads(
                    Goal.of(host, goal.image(), goal.origin(), List.of(), Selection.NONE));
            return mayChange(goal.image())
                ? Convergence.of(afresh, found.with(bound))
                : ImageReport.of(found);
          });
    } catch (AgentException failure) {
      return ImageReport.of(found).after(List.of(), failure);
    }
  }

  private boolean mayChange(Reference image) {
    Declared puppet = host.state().images().get(image).puppet();
    return puppet == null ? action != Action.REPORT : puppet.betweenRuns();
  }

  private Goal withWorkloads(Goal goal) {
    Declared puppet = host.state().images().get(goal.image()).puppet();
    if (puppet != null) {
      return goal.selecting(new Selection(puppet.containers(), puppet.services()));
    }
    return goal.selecting(action == Action.RESTART ? Selection.EVERYTHING : Selection.NONE);
  }
}
