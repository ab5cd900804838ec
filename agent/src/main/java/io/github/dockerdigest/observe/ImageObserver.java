package io.github.dockerdigest.observe;

import static java.util.Objects.requireNonNullElse;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineInfo;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.Inventory;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.inventory.Service;
import io.github.dockerdigest.plan.Constraints;
import io.github.dockerdigest.plan.EffectiveSpec;
import io.github.dockerdigest.plan.Holds;
import io.github.dockerdigest.plan.ImageRecord;
import io.github.dockerdigest.plan.ManualControls;
import io.github.dockerdigest.plan.ObservedImage;
import io.github.dockerdigest.plan.ObservedImage.ObservedContainer;
import io.github.dockerdigest.plan.ObservedImage.ObservedService;
import io.github.dockerdigest.plan.ObservedImage.ObservedTag;
import io.github.dockerdigest.plan.Planner;
import io.github.dockerdigest.plan.RestartScope;
import io.github.dockerdigest.plan.Tracking;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.plan.WorkloadHealth;
import io.github.dockerdigest.spec.Caller;
import io.github.dockerdigest.spec.ImageSpec;
import io.github.dockerdigest.spec.Intervention;
import io.github.dockerdigest.spec.PolicyLabels;
import io.github.dockerdigest.spec.PuppetSpec;
import io.github.dockerdigest.spec.Selection;
import io.github.dockerdigest.spec.UpdatePolicy;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.workload.HostImages;
import io.github.dockerdigest.workload.ImageDefaults;
import io.github.dockerdigest.workload.NewTags;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Builds the {@link ObservedImage} for one image from its stored record, its workloads (containers
 * and swarm services), its local tags and the registry. "Content" is an image's layers and run
 * settings, whatever its digest; see {@link Content}.
 */
final class ImageObserver {
  private final Observer observer;
  private final Engine engine;
  private final HostImages images;
  private final Inventory inventory;
  private final ImageRecord record;
  private final List<Container> containers;
  private final List<Service> services;
  private final Map<String, UpdatePolicy> labels = new TreeMap<>();
  private final Tracking tracking;
  private final Constraints constraints;
  private final EffectiveSpec policySources;
  private final ImageSpec spec;
  private final ObservedImage.Host host;
  private final UpstreamReader upstream;
  private final Map<Digest, Optional<LocalImage>> imagesById = new HashMap<>();

  /** {@code given} is null unless the tag is observed in place of another; see {@link Tracking}. */
  ImageObserver(
      Observer observer, ImageSpec requested, Inventory listed, @Nullable Tracking given) {
    State state = observer.resolver().state();
    this.observer = observer;
    this.engine = observer.engine();
    this.images = observer.images();
    state.journal().requireReadable(requested.image());
    this.record = state.images().get(requested.image());
    this.tracking =
        requireNonNullElse(
            given,
            Tracking.of(
                requested.image(),
                requested.isResource() || observer.settings().declares(requested.image())
                    ? requested.image()
                    : record.declared()));
    this.policySources =
        new EffectiveSpec(
            requested.withStored(storedResource(state)),
            observer.settings().inheriting(requested.image(), tracking.declared()));
    this.inventory = new SelectionLabels(observer, policySources.spec()).check(withNewTags(listed));
    this.containers = inventory.createdFrom(policySources.spec().names());
    this.services = inventory.servicesOf(requested.image());
    readLabels();
    this.spec = policySources.with(labels, inventory);
    this.host = host(engine.info(), observer);
    // A rollback does not read the freezes and approvals, so a damaged file cannot block it.
    ManualControls controls =
        spec.isRollback()
            ? ManualControls.NONE
            : state.controls().get().of(List.of(spec.image(), tracking.declared()));
    this.constraints =
        Constraints.of(
            controls,
            spec.origin() == ImageSpec.Origin.PROBATION
                ? Intervention.NONE
                : observer.intervention());
    this.upstream =
        new UpstreamReader(
            observer.open(spec.image()),
            state,
            record,
            Holds.of(spec, record, host, constraints),
            host.offline());
  }

  ObservedImage observe() {
    if (needsServices()) {
      inventory.requireServices();
    }
    List<ObservedService> observedServices = observeServices();
    LocalImage tagged =
        images.find(spec.image().localName(), spec.policy().platform(), containers).orElse(null);
    Optional<LocalImage> intended =
        tagged == null ? Optional.empty() : intendedImageInsteadOf(tagged);
    LocalImage local = intended.orElse(tagged);
    boolean hasTag = local != null || !containers.isEmpty() || !Planner.needsNoTag(spec, services);
    ObservedTag tag = hasTag ? new TagObserver(observer, spec, upstream, local).observe() : null;
    List<ObservedContainer> observedContainers =
        tag == null
            ? List.of()
            : containers.stream().map(container -> observe(container, tag)).toList();
    PreviousImages previous = new PreviousImages(images, spec, record);
    ObservedImage observed =
        new ObservedImage(
            spec,
            host,
            record,
            tag,
            tag == null || local != null ? null : untagged(tag, observedContainers),
            intended.isPresent() ? tagged : null,
            localTags(),
            observedContainers,
            observedServices,
            previous.forRollback(constraints.intervention().rollbackTo()),
            health(tag),
            inventory,
            constraints.restoring(previous.includesDeclared(tag)),
            tracking);
    return observed.with(
        observed
            .constraints()
            .with(new SignatureObserver(observer, observed, upstream.resolver()).observe()));
  }

  private @Nullable PuppetSpec storedResource(State state) {
    return Optional.ofNullable(record.puppet())
        .or(
            () ->
                Optional.of(tracking.declared())
                    .filter(declared -> !declared.equals(record.image()))
                    .map(declared -> state.images().get(declared).puppet())
                    .map(PuppetSpec::forNewerTag))
        .orElse(null);
  }

  /** Assigns a container to this image if its {@code docker::run} or Compose file now names it. */
  private Inventory withNewTags(Inventory listed) {
    List<Container> candidates = NewTags.candidates(policySources.spec(), listed);
    if (candidates.isEmpty()) {
      return listed;
    }
    NewTags tags = new NewTags(observer.drivers(), policySources.with(Map.of(), listed));
    return listed.moving(
        candidates.stream().filter(each -> mayPullFor(each) && tags.isDefinedFor(each)).toList(),
        List.of(),
        record.image());
  }

  /**
   * False if the container's old tag may have been built on this host, as a later Puppet resource
   * may then build the new one.
   */
  private boolean mayPullFor(Container container) {
    PuppetSpec puppet = policySources.spec().puppet();
    return !policySources.spec().isDiscovered()
        || (puppet != null && puppet.staged())
        || observer
                .resolver()
                .state()
                .images()
                .get(container.reference().orElseThrow())
                .tag()
                .lastAnswer()
            != null;
  }

  /**
   * Checks the workloads that are on probation, or that an update left down. Any other matters only
   * if a crash has stopped it, and there is other content to restart it on.
   */
  private List<WorkloadHealth> health(@Nullable ObservedTag tag) {
    LocalImage local = tag == null ? null : tag.local();
    boolean registryDiffers =
        tag != null && tag.upstream().differsFrom(local == null ? null : local.content());
    return observer
        .health()
        .observe(
            record,
            deployed ->
                deployed.workload().kind() != Workload.Kind.SWARM
                    && (spec.isRollback()
                        || ((registryDiffers
                                || local == null
                                || !local.id().equals(deployed.content()))
                            && containers.stream()
                                .noneMatch(
                                    each ->
                                        each.name().equals(deployed.name()) && !each.stopped()))),
            spec.caller() != Caller.RESIDENT)
        .stream()
        .map(observer.health()::withImage)
        .toList();
  }

  /**
   * The image that the tag should point at, if someone has since pulled content that is quarantined
   * (barred after a failure or a rollback).
   */
  private Optional<LocalImage> intendedImageInsteadOf(LocalImage tagged) {
    if (spec.isRollback() || !record.quarantines(tagged.content())) {
      return Optional.empty();
    }
    // A record written by version 0.1.0 lacks the tagged image, so a running container's is used.
    // But if a container has the quarantined content, rollback was off, and the tag is as intended.
    Digest lastTagged = record.deployed().last().tagged();
    Stream<Digest> candidates =
        lastTagged != null
            ? Stream.of(lastTagged)
            : containers.stream().anyMatch(each -> each.imageId().equals(tagged.id()))
                ? Stream.empty()
                : containers.stream().filter(each -> !each.stopped()).map(Container::imageId);
    return candidates
        .flatMap(id -> find(id).stream())
        .filter(image -> !record.quarantines(image.content()))
        .findFirst();
  }

  private static ObservedImage.Host host(EngineInfo info, Observer observer) {
    ZonedDateTime now =
        ZonedDateTime.now(observer.resolver().clock()).truncatedTo(ChronoUnit.MILLIS);
    return new ObservedImage.Host(
        now,
        info.identity(),
        info.platform(),
        info.store().repoDigestProvesPull(),
        observer.isOffline());
  }

  /** The labels of stopped containers count only if nothing runs, as those are often leftovers. */
  private void readLabels() {
    boolean anyRunning = !services.isEmpty() || !containers.stream().allMatch(Container::stopped);
    try {
      for (Container container : containers) {
        if (!container.stopped() || !anyRunning) {
          String name = "container " + container.name();
          labels.put(name, PolicyLabels.parse(name, container.labels(), imageLabels(container)));
        }
      }
      for (Service service : services) {
        labels.put(
            service.toString(), PolicyLabels.parse(service.toString(), service.labels(), Map.of()));
      }
      PolicyLabels.merge(labels);
    } catch (AgentException invalid) {
      // An invalid label must not block a rollback.
      if (invalid.code() != ErrorCode.INVALID_LABEL || !policySources.spec().isRollback()) {
        throw invalid;
      }
      labels.clear();
    }
  }

  private Map<String, String> imageLabels(Container container) {
    return PolicyLabels.anyIn(container.labels())
        ? images
            .describe(container.imageId(), null)
            .filter(image -> !image.lacksDetails())
            .map(image -> ImageDefaults.inheritedLabels(container, image.defaults()))
            // Without the image, treat the hooks as inherited from it: an image's hooks must not
            // run.
            .orElse(Map.of(PolicyLabels.HOOKS, container.label(PolicyLabels.HOOKS)))
        : Map.of();
  }

  private UpdatePolicy labelsOf(String workload) {
    return labels.getOrDefault(workload, UpdatePolicy.EMPTY);
  }

  /** Whether a swarm that cannot be asked must fail this image, instead of counting as empty. */
  private boolean needsServices() {
    PuppetSpec puppet = spec.puppet();
    return switch (spec.origin()) {
      case RESOURCE -> !spec.selection().services().isEmpty();
      case ROLLBACK, PROBATION, GROUP_ROLLBACK -> !record.deployed().servicesBefore().isEmpty();
      default -> spec.selection().onlyServices() && (puppet == null || !puppet.forbidsContainers());
    };
  }

  private List<ObservedService> observeServices() {
    if (services.isEmpty()) {
      return List.of();
    }
    ServiceObserver reader = new ServiceObserver(engine, images, spec, upstream);
    return services.stream()
        .map(
            each ->
                reader.observe(
                    each,
                    labelsOf(each.toString()),
                    policySources.actionOf(labelsOf(each.toString()))))
        .toList();
  }

  private ObservedContainer observe(Container container, ObservedTag tag) {
    LocalImage local = tag.local();
    boolean onTag = local != null && container.imageId().equals(local.id());
    LocalImage image =
        onTag ? local : imagesById.computeIfAbsent(container.imageId(), this::find).orElse(null);
    boolean mayBeReplaced =
        spec.selection().containers().contains(Selection.ALL)
            && (!onTag || tag.upstream().offered() != null || spec.isRollback());
    // A container that has just disappeared was probably an interactive `docker run --rm`.
    boolean interactive =
        mayBeReplaced
            && engine.containers().find(container.id()).map(Inspection::interactive).orElse(true);
    UpdatePolicy own = labelsOf("container " + container.name());
    return new ObservedContainer(container, image, own, policySources.actionOf(own), interactive);
  }

  private Optional<LocalImage> find(Digest id) {
    Platform wanted = spec.policy().platform();
    return images
        .describe(id, wanted)
        .map(image -> image.lacksDetails() ? upstream.complete(image, images, wanted) : image);
  }

  /**
   * If the local tag is missing, as after a prune, observes the image of the newest running
   * container in its place. Null if the registry has nothing newer.
   */
  private @Nullable ObservedTag untagged(ObservedTag missing, List<ObservedContainer> observed) {
    if (missing.upstream().offered() == null || spec.image().digest() != null) {
      return null;
    }
    RestartScope scope = RestartScope.of(spec);
    // If a new tag has the content that already runs, the running image can be tagged without a
    // pull, which the agent would not make for an image that the user has not named.
    boolean newTag = containers.stream().anyMatch(each -> each.previousTag().isPresent());
    return observed.stream()
        .filter(each -> !each.container().stopped() && !scope.skips(each))
        .flatMap(each -> engine.containers().find(each.container().id()).stream())
        .max(Comparator.comparing(Inspection::createdAt))
        .flatMap(newest -> images.find(newest.container().imageId(), spec.policy().platform()))
        .filter(running -> newTag || missing.upstream().differsFrom(running.content()))
        .map(running -> new TagObserver(observer, spec, upstream, running).observe())
        .orElse(null);
  }

  private Map<Reference, Content> localTags() {
    Map<Reference, Content> contents = new HashMap<>();
    for (Reference name : spec.localTags()) {
      images
          .find(name, spec.policy().platform())
          .ifPresent(image -> contents.put(name, image.content()));
    }
    return contents;
  }
}
