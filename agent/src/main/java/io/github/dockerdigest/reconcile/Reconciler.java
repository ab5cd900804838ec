package io.github.dockerdigest.reconcile;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Lazy;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Inventory;
import io.github.dockerdigest.observe.Observer;
import io.github.dockerdigest.plan.ComposeDependencies;
import io.github.dockerdigest.plan.ImagePlan;
import io.github.dockerdigest.plan.Planner;
import io.github.dockerdigest.plan.Remedy;
import io.github.dockerdigest.plan.Update;
import io.github.dockerdigest.spec.Caller;
import io.github.dockerdigest.spec.ImageSpec;
import io.github.dockerdigest.spec.ImageSpec.Origin;
import io.github.dockerdigest.spec.Selection;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.workload.InventoryReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The one flow behind the command line, Puppet and the resident agent: observe, plan, execute and
 * record. One image's failure never stops the others.
 */
public record Reconciler(Observer observer, Updater updater, Recovery recovery, Recorder recorder) {
  public static final int CONCURRENT_CHECKS = 32;

  /** The result of {@code plan}. The fields are public, as JSON. */
  public record Plan(List<ImageReport> images, List<PlannedUpdate> updates) {}

  /** A target with its plan, or else with the report that says why it has none. */
  private record Planned(Target target, @Nullable ImagePlan plan, ImageReport report) {}

  /** The same reconciler, with the registries' last answers instead of new ones. */
  public Reconciler offline() {
    return new Reconciler(observer.offline(), updater, recovery, recorder);
  }

  public Monitor monitor() {
    return new Monitor(observer, updater, state());
  }

  public Inventory inventory() {
    return new InventoryReader(observer.engine()).all();
  }

  public List<Target> targets(Request request, Inventory inventory) {
    return new Targets(observer.engine(), state(), observer.settings().images(), inventory, request)
        .list();
  }

  public ImagePlan plan(ImageSpec spec, Inventory inventory) {
    return Planner.plan(observer.observe(spec, inventory));
  }

  /** Says what {@link #apply} would do, and what it would refuse. */
  public PlannedUpdate preview(ImagePlan plan) {
    return updater.preview(plan);
  }

  /** Empty if the registry has, now, all that the plan needs from it. */
  public Optional<AgentException> whyNotPullable(ImagePlan plan) {
    try {
      updater.puller().verify(plan);
      return Optional.empty();
    } catch (EngineUnavailableException lost) {
      throw lost;
    } catch (AgentException error) {
      return Optional.of(error);
    }
  }

  /** Several threads may call this at once. {@code plan} was made for {@code spec}. */
  public Updater.Applied apply(ImageSpec spec, ImagePlan plan) {
    return updater.apply(spec, plan);
  }

  /**
   * Reports the status of images. It changes nothing in the engine, but stores what it has seen.
   */
  public List<ImageReport> check(Request request) {
    return run(
        request,
        planned ->
            planned.stream()
                .map(
                    each ->
                        each.plan() == null
                            ? each.report()
                            : ImageReport.of(each.plan(), each.plan().isBehind()))
                .toList());
  }

  /** Reports what {@link #sync} would do. */
  public Plan dryRun(Request request) {
    List<PlannedUpdate> updates = new ArrayList<>();
    recovery.interrupted().forEach(update -> updates.add(PlannedUpdate.resuming(update)));
    Map<Reference, Outcome> remedies = new LinkedHashMap<>();
    for (Reference image : monitor().watched()) {
      PlannedUpdate remedy = monitor().preview(image, request.caller());
      if (!remedy.steps().isEmpty()) {
        updates.add(remedy);
        remedies.put(image, remedy.outcome());
      }
    }
    List<ImageReport> images =
        run(
            request,
            planned -> {
              List<ImagePlan> due =
                  planned.stream()
                      .flatMap(each -> Stream.ofNullable(each.plan()))
                      .filter(ImagePlan::hasWork)
                      .toList();
              Map<Reference, Outcome> outcomes = new HashMap<>();
              for (PlannedUpdate preview :
                  Threads.map(
                      ComposeDependencies.of(due).sort(due, ImagePlan::containersDue),
                      CONCURRENT_CHECKS,
                      this::preview)) {
                outcomes.put(Reference.parse(preview.images().get(0)), preview.outcome());
                if (!preview.steps().isEmpty()) {
                  updates.add(preview);
                }
              }
              return planned.stream()
                  .map(each -> each.report().after(outcomeOf(each.report(), outcomes)))
                  .toList();
            });
    return new Plan(
        images.stream().map(report -> report.after(outcomeOf(report, remedies))).toList(), updates);
  }

  /**
   * Resumes every interrupted update, acts on every workload that has failed since its update, and
   * then applies the plans of the requested images.
   */
  public List<ImageReport> sync(Request request) {
    Map<Reference, Outcome> resumed = new LinkedHashMap<>();
    recovery
        .resume(recovery.interrupted())
        .forEach(
            (update, outcome) -> update.references().forEach(image -> resumed.put(image, outcome)));
    Map<Reference, Outcome> remedies =
        monitor()
            .actOnAll(
                request.caller(), image -> resumed.containsKey(image) ? Set.of() : Remedy.ALL);
    List<ImageReport> reports =
        new ArrayList<>(run(request, planned -> applyAll(planned, resumed, remedies)));
    // Such an image is reported, even if the command did not name it.
    Stream.concat(resumed.entrySet().stream(), remedies.entrySet().stream())
        .filter(
            each ->
                reports.stream()
                    .noneMatch(report -> report.image().equals(each.getKey().toString())))
        .toList()
        .forEach(each -> reports.add(reportOffline(each.getKey(), each.getValue())));
    return reports;
  }

  /**
   * Restores an image's previous content, and quarantines the current one. It needs no registry.
   */
  public ImageReport rollback(Reference image) {
    List<Update> unfinished = state().journal().unfinished();
    List<Update> own =
        unfinished.stream().filter(update -> update.references().contains(image)).toList();
    recovery
        .resume(recovery.interrupted().stream().filter(update -> !own.contains(update)).toList())
        .forEach(Reconciler::logResumed);
    Outcome outcome = recovery.resumeAll(image);
    // A user who repeats an interrupted command does not mean to go back twice.
    boolean repeated = own.stream().anyMatch(Update::isRollback);
    if (outcome.error() == null && !repeated) {
      ImageSpec spec = ImageSpec.of(image, Caller.COMMAND, Origin.ROLLBACK, Selection.EVERYTHING);
      try {
        outcome = outcome.then(apply(spec, offline().plan(spec, inventory())).outcome());
      } catch (AgentException error) {
        outcome = outcome.then(Outcome.failed(error));
      }
    }
    return reportOffline(image, outcome);
  }

  public ImageReport unquarantine(Reference image) {
    try {
      return reportOffline(
          image, updater.runner().locked(image, () -> recorder.liftQuarantine(image)));
    } catch (AgentException error) {
      return reportOffline(image, Outcome.failed(error));
    }
  }

  /** The report for an image after {@link #apply}, from a new observation. */
  public ImageReport reportAfter(
      ImageSpec spec, Updater.Applied applied, Supplier<Inventory> inventory) {
    try {
      return ImageReport.of(plan(spec, inventory.get())).after(applied.outcome());
    } catch (AgentException error) {
      return ImageReport.of(applied.plan()).after(Outcome.failed(error).then(applied.outcome()));
    }
  }

  /** While an update is unfinished, its tag says nothing about what runs. */
  public List<ImageReport> markUnfinished(List<ImageReport> reports) {
    List<Update> interrupted = recovery.interrupted();
    List<ImageReport> marked = new ArrayList<>(reports);
    for (Update update : state().journal().unfinished()) {
      AgentException error = interrupted.contains(update) ? Recovery.errorOf(update) : null;
      marked.replaceAll(
          report ->
              report.reference().filter(update.references()::contains).isPresent()
                  ? report.unfinished(error)
                  : report);
    }
    return marked;
  }

  /** Plans all targets at once. {@code conclude} returns one report for each of them. */
  private List<ImageReport> run(
      Request request, Function<List<Planned>, List<ImageReport>> conclude) {
    Inventory inventory;
    try {
      inventory = inventory();
    } catch (AgentException noEngine) {
      if (request.images().isEmpty()) {
        throw noEngine;
      }
      return request.images().stream()
          .map(text -> ImageReport.failedAsTyped(text, noEngine))
          .toList();
    }
    state().ifPossible(() -> recovery.warnOfLeftovers(observer.engine(), inventory));
    List<Target> targets = targets(request, inventory);
    List<Target> distinct = targets.stream().distinct().toList();
    List<ImageReport> concluded =
        conclude.apply(Threads.map(distinct, CONCURRENT_CHECKS, target -> plan(target, inventory)));
    List<ImageReport> reports =
        markUnfinished(
            targets.stream().map(target -> concluded.get(distinct.indexOf(target))).toList());
    if (!observer.isOffline()) {
      recorder.recordFact(
          reports, request.isForAllImages() ? Fact.Scope.ALL_IMAGES : Fact.Scope.COMMAND);
    }
    return reports;
  }

  private Planned plan(Target target, Inventory inventory) {
    if (!(target instanceof Target.Image image)) {
      return new Planned(target, null, ((Target.Reported) target).report());
    }
    try {
      ImagePlan plan = plan(image.spec(), inventory);
      return new Planned(target, plan, ImageReport.of(plan));
    } catch (AgentException error) {
      return new Planned(target, null, ImageReport.failed(image.spec().image(), error));
    }
  }

  private List<ImageReport> applyAll(
      List<Planned> planned, Map<Reference, Outcome> resumed, Map<Reference, Outcome> remedies) {
    Function<Planned, Outcome> before = each -> outcomeOf(each.report(), resumed);
    Set<Reference> inProgress =
        state().journal().unfinished().stream()
            .flatMap(update -> update.references().stream())
            .collect(Collectors.toSet());
    Map<ImageSpec, ImagePlan> due = new LinkedHashMap<>();
    for (Planned each : planned) {
      ImagePlan plan = each.plan();
      if (plan != null
          && before.apply(each).error() == null
          && (plan.hasWork() || inProgress.contains(plan.spec().image()))) {
        due.put(specOf(each), plan);
      }
    }
    Map<ImageSpec, CompletableFuture<Updater.Applied>> applying = updater.applyInOrder(due);
    applying.values().forEach(Threads::join);
    Supplier<Inventory> afterwards = Lazy.of(this::inventory);
    return Threads.map(
        planned,
        CONCURRENT_CHECKS,
        each -> {
          CompletableFuture<Updater.Applied> applied =
              each.plan() == null ? null : applying.get(specOf(each));
          ImageReport report =
              applied == null
                  ? each.report()
                  : reportAfter(specOf(each), Threads.join(applied), afterwards);
          return report
              .after(outcomeOf(report, remedies).supersededBy(report.changes()))
              .after(before.apply(each));
        });
  }

  /** For an image whose registry was not asked about, and must not fail the command. */
  private ImageReport reportOffline(Reference image, Outcome outcome) {
    ImageSpec spec = ImageSpec.of(image, Caller.COMMAND, Origin.ARGUMENT, Selection.NONE);
    ImageReport report;
    try {
      report =
          ImageReport.of(offline().plan(spec, inventory()), false).withoutError().after(outcome);
    } catch (AgentException error) {
      report =
          ImageReport.failed(image, error)
              .withoutError()
              .after(outcome.changes().isEmpty() ? Outcome.failed(error).then(outcome) : outcome);
    }
    if (!outcome.changes().isEmpty()) {
      recorder.recordFact(List.of(report), Fact.Scope.COMMAND);
    }
    return report;
  }

  private static Outcome outcomeOf(ImageReport report, Map<Reference, Outcome> outcomes) {
    return report.reference().map(outcomes::get).orElse(Outcome.NOTHING);
  }

  private static void logResumed(Update update, Outcome outcome) {
    LoggerFactory.getLogger(Reconciler.class).warn("{}: {}", update.name(), outcome.summary());
  }

  private static ImageSpec specOf(Planned planned) {
    return ((Target.Image) planned.target()).spec();
  }

  private State state() {
    return recovery.state();
  }
}
