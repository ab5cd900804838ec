package io.github.dockerdigest.reconcile;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Lazy;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Inventory;
import io.github.dockerdigest.observe.Observer;
import io.github.dockerdigest.plan.ImagePlan;
import io.github.dockerdigest.plan.PreviousTag;
import io.github.dockerdigest.plan.Release;
import io.github.dockerdigest.plan.Remedy;
import io.github.dockerdigest.plan.Update;
import io.github.dockerdigest.spec.ImageSpec;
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

/**
 * Brings images to their desired state: it observes, plans, executes and records. The command line,
 * Puppet and {@code serve} all use it. One image's failure never stops the others.
 */
public record Reconciler(Updater updater) {
  public static final int CONCURRENT_CHECKS = 32;

  /** The result of {@code plan}. The fields are part of the JSON output. */
  public record Plan(List<ImageReport> images, List<PlannedUpdate> updates) {}

  /** A target with its plan, or else with the report that says why it has none. */
  private record Planned(Target target, @Nullable ImagePlan plan, ImageReport report) {}

  public Observer observer() {
    return updater.observer();
  }

  public Recovery recovery() {
    return updater.recovery();
  }

  public Recorder recorder() {
    return updater.recorder();
  }

  /** The same reconciler, using the registries' cached answers and sending them no request. */
  public Reconciler offline() {
    return with(observer().offline());
  }

  public Reconciler with(Observer other) {
    return new Reconciler(updater.with(updater.releases().with(other)));
  }

  /**
   * The same reconciler, told about all images of the run. An image may have to be updated together
   * with others, or after them; see {@link Release}.
   */
  public Reconciler withRunImages(Stream<ImageSpec> specs) {
    Map<Reference, ImageSpec> peers = new LinkedHashMap<>();
    specs.forEach(spec -> peers.putIfAbsent(spec.image(), spec));
    return new Reconciler(updater.with(new ReleasePlanner(observer(), state(), peers)));
  }

  public Monitor monitor() {
    return new Monitor(observer(), updater, state());
  }

  public Inventory inventory() {
    return new InventoryReader(observer().engine()).all();
  }

  public List<Target> targets(Request request, Inventory inventory) {
    return new Targets(observer().engine(), state(), observer().settings(), inventory, request)
        .list();
  }

  public ImagePlan plan(ImageSpec spec, Inventory inventory) {
    return updater.releases().plan(spec, inventory).planOf(spec.image());
  }

  /** Says what {@link #apply} would do, and what it would refuse. */
  public PlannedUpdate preview(ImageSpec spec, ImagePlan plan) {
    return updater.preview(spec, plan);
  }

  /** Empty if the registry still has everything that the plan needs. */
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
  public Applied apply(ImageSpec spec, ImagePlan plan) {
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
    recovery().interrupted().forEach(update -> updates.add(PlannedUpdate.resuming(update)));
    Map<Reference, Outcome> monitorOutcomes = new LinkedHashMap<>();
    for (Reference image : monitor().watched()) {
      PlannedUpdate monitorStep = monitor().preview(image, request.caller());
      if (!monitorStep.steps().isEmpty()) {
        updates.add(monitorStep);
        monitorOutcomes.put(image, monitorStep.outcomeOf(image));
      }
    }
    List<ImageReport> images =
        run(
            request,
            planned -> {
              Map<ImageSpec, ImagePlan> withWork = new LinkedHashMap<>();
              planned.stream()
                  .filter(each -> each.plan() != null && each.plan().hasWork())
                  .forEach(each -> withWork.put(specOf(each), each.plan()));
              Map<Reference, Outcome> outcomes = new HashMap<>();
              for (PlannedUpdate preview :
                  withRunImages(planned).updater.previewInOrder(withWork)) {
                preview.images().stream()
                    .map(Reference::parse)
                    .forEach(image -> outcomes.put(image, preview.outcomeOf(image)));
                if (!preview.steps().isEmpty()) {
                  updates.add(preview);
                }
              }
              return planned.stream()
                  .map(each -> each.report().after(outcomeOf(each.report(), outcomes)))
                  .toList();
            });
    return new Plan(
        images.stream().map(report -> report.after(outcomeOf(report, monitorOutcomes))).toList(),
        updates);
  }

  /**
   * Resumes every interrupted update, acts on every workload that has failed since its update, and
   * then applies the plans of the requested images.
   */
  public List<ImageReport> sync(Request request) {
    Map<Reference, Outcome> resumed = new LinkedHashMap<>();
    recovery()
        .resume(recovery().interrupted())
        .forEach(
            (update, outcome) -> update.references().forEach(image -> resumed.put(image, outcome)));
    Map<Reference, Outcome> monitorOutcomes = new LinkedHashMap<>();
    monitor()
        .actOnAll(request.caller(), image -> resumed.containsKey(image) ? Set.of() : Remedy.ALL)
        .forEach(
            (image, outcome) ->
                monitorOutcomes.merge(tagInUseAfterRollback(image), outcome, Outcome::then));
    Map<Reference, Outcome> updatedWithOthers = new LinkedHashMap<>();
    List<ImageReport> reports =
        new ArrayList<>(
            run(
                request,
                planned ->
                    withRunImages(planned)
                        .applyAll(planned, resumed, monitorOutcomes, updatedWithOthers)));
    // Report every image that was acted on, even if the command did not name it.
    Stream.of(resumed, monitorOutcomes, updatedWithOthers)
        .flatMap(outcomes -> outcomes.entrySet().stream())
        .filter(
            each ->
                reports.stream()
                    .noneMatch(report -> report.image().equals(each.getKey().toString())))
        .toList()
        .forEach(each -> reports.add(reportOffline(each.getKey(), each.getValue())));
    return reports;
  }

  /** The report for an image after {@link #apply}, from a new observation. */
  public ImageReport reportAfter(ImageSpec spec, Applied applied, Supplier<Inventory> inventory) {
    try {
      Inventory now = inventory.get();
      ImagePlan plan = plan(spec, now);
      Reference updated = applied.plan().spec().image();
      Reference planned = plan.spec().image();
      // Planning finds the tag that workloads have moved to only from the tag that the user wrote.
      boolean movedOn = !planned.equals(updated) && !now.uses(planned) && now.uses(updated);
      return ImageReport.of(movedOn ? plan(spec.forNewerTag(updated), now) : plan)
          .after(applied.outcome());
    } catch (AgentException error) {
      return ImageReport.of(applied.plan()).after(Outcome.failed(error).then(applied.outcome()));
    }
  }

  /**
   * Marks the images with an unfinished update, whose local tag may not be what the workloads run.
   */
  public List<ImageReport> markUnfinished(List<ImageReport> reports) {
    List<Update> interrupted = recovery().interrupted();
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
    state().ifPossible(() -> recovery().warnOfLeftovers(observer().engine(), inventory));
    List<Target> targets = targets(request, inventory);
    List<Target> distinct = targets.stream().distinct().toList();
    Reconciler run = withRunImages(Target.specsOf(distinct));
    List<ImageReport> concluded =
        conclude.apply(
            Threads.map(distinct, CONCURRENT_CHECKS, target -> run.plan(target, inventory)));
    List<ImageReport> reports =
        markUnfinished(
            targets.stream().map(target -> concluded.get(distinct.indexOf(target))).toList());
    if (!observer().isOffline()) {
      recorder()
          .recordFact(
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
      List<Planned> planned,
      Map<Reference, Outcome> resumed,
      Map<Reference, Outcome> monitorOutcomes,
      Map<Reference, Outcome> others) {
    Function<Planned, Outcome> before = each -> outcomeOf(each.report(), resumed);
    Set<Reference> inProgress =
        state().journal().unfinished().stream()
            .flatMap(update -> update.references().stream())
            .collect(Collectors.toSet());
    Map<ImageSpec, ImagePlan> withWork = new LinkedHashMap<>();
    for (Planned each : planned) {
      ImagePlan plan = each.plan();
      if (plan != null
          && before.apply(each).error() == null
          && (plan.hasWork() || inProgress.contains(plan.spec().image()))) {
        withWork.put(specOf(each), plan);
      }
    }
    Map<ImageSpec, CompletableFuture<Applied>> applying = updater.applyInOrder(withWork);
    // An update can include images that the command did not name.
    applying.values().stream()
        .flatMap(update -> Threads.join(update).otherImages().stream())
        .filter(
            each ->
                planned.stream()
                    .noneMatch(
                        named -> named.target().name().equals(each.plan().requested().toString())))
        .forEach(each -> others.put(each.plan().spec().image(), each.outcome()));
    // If only some workloads have moved to a newer tag, both tags are reported.
    applying.values().stream()
        .map(Threads::join)
        .filter(
            each -> each.plan().observed().tracking().moving() && each.outcome().error() == null)
        .forEach(each -> others.putIfAbsent(each.plan().spec().image(), Outcome.NOTHING));
    Supplier<Inventory> afterwards = Lazy.of(this::inventory);
    return Threads.map(
        planned,
        CONCURRENT_CHECKS,
        each -> {
          CompletableFuture<Applied> applied =
              each.plan() == null ? null : applying.get(specOf(each));
          ImageReport report =
              applied == null
                  ? each.report()
                  : reportAfter(specOf(each), Threads.join(applied), afterwards);
          return report
              .after(outcomeOf(report, monitorOutcomes).supersededBy(report.changes()))
              .after(before.apply(each));
        });
  }

  /** Reports an outcome without asking the registry, whose errors must not fail the command. */
  ImageReport reportOffline(Reference image, Outcome outcome) {
    return recorded(offline().report(image, outcome));
  }

  ImageReport report(Reference image, Outcome outcome) {
    try {
      return ImageReport.of(planForStatus(image), false).withoutError().after(outcome);
    } catch (AgentException error) {
      return ImageReport.failed(image, error)
          .withoutError()
          .after(outcome.changes().isEmpty() ? Outcome.failed(error).then(outcome) : outcome);
    }
  }

  /** Stores the report for the fact, if it has changes. */
  ImageReport recorded(ImageReport report) {
    if (!report.changes().isEmpty()) {
      recorder().recordFact(List.of(report), Fact.Scope.COMMAND);
    }
    return report;
  }

  /** The older tag, if {@code track} had left that and all workloads have returned to it. */
  Reference tagInUseAfterRollback(Reference image) {
    try {
      return Optional.ofNullable(state().images().get(image).relations().previousTag())
          .filter(PreviousTag::isTracked)
          .map(PreviousTag::name)
          .filter(
              older -> {
                Inventory now = inventory();
                return now.uses(older) && !now.uses(image);
              })
          .orElse(image);
    } catch (AgentException shownByTheReport) {
      return image;
    }
  }

  ImagePlan planForStatus(Reference image) {
    Inventory inventory = inventory();
    return plan(Targets.forStatus(image, inventory), inventory);
  }

  private static Outcome outcomeOf(ImageReport report, Map<Reference, Outcome> outcomes) {
    return report.reference().map(outcomes::get).orElse(Outcome.NOTHING);
  }

  private Reconciler withRunImages(List<Planned> planned) {
    return withRunImages(Target.specsOf(planned.stream().map(Planned::target).toList()));
  }

  private static ImageSpec specOf(Planned planned) {
    return ((Target.Image) planned.target()).spec();
  }

  private State state() {
    return recovery().state();
  }
}
