package io.github.dockerdigest.reconcile;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.Inventory;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.inventory.Service;
import io.github.dockerdigest.observe.Observer;
import io.github.dockerdigest.plan.ImagePlan;
import io.github.dockerdigest.plan.ObservedImage.ObservedContainer;
import io.github.dockerdigest.plan.ObservedImage.ObservedService;
import io.github.dockerdigest.plan.PendingTag;
import io.github.dockerdigest.plan.Planner;
import io.github.dockerdigest.plan.Reason;
import io.github.dockerdigest.plan.TagMoves;
import io.github.dockerdigest.plan.TagMoves.Followers;
import io.github.dockerdigest.resolve.ImageResolver;
import io.github.dockerdigest.resolve.NewerTag;
import io.github.dockerdigest.resolve.NewerTags;
import io.github.dockerdigest.spec.ImageSpec;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.spec.PolicySettings;
import io.github.dockerdigest.spec.VersionRange;
import io.github.dockerdigest.state.State;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One search for a newer tag to move an image's workloads to, such as from {@code app:1.0} to
 * {@code app:1.1}, within the version range of the policy key {@code track}. It also collects the
 * newer tags that cannot be deployed yet, for the report.
 */
final class NewerTagSearch {
  private static final Set<ErrorKind> NOT_FOR_THIS_HOST =
      Set.of(ErrorKind.NO_PLATFORM, ErrorKind.NOT_PULLABLE, ErrorKind.NOT_FOUND);

  private final Observer observer;
  private final State state;
  private final ImageSpec requested;
  private final ImagePlan current;
  private final Reference image;
  private final List<PendingTag> pending = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();
  private @Nullable AgentException error;

  NewerTagSearch(Observer observer, State state, ImageSpec requested, ImagePlan current) {
    this.observer = observer;
    this.state = state;
    this.requested = requested;
    this.current = current;
    this.image = current.spec().image();
  }

  /** The current plan, with what the search has found. */
  ImagePlan result() {
    PendingTag best =
        pending.stream()
            .min(
                Comparator.comparing(
                    each -> each.hold() == Reason.QUARANTINED || each.hold() == Reason.UNSIGNED))
            .orElse(null);
    return current.with(current.observed().tracking().withSearch(best, warnings, error));
  }

  /**
   * The plan that moves {@code followers}, the workloads that share a tag and a version range, to a
   * newer tag; empty if they do not move in this run.
   */
  Optional<ImagePlan> moveForThisRun(Followers followers) {
    VersionRange range = VersionRange.of(followers.range()).orElseThrow();
    if (isSetForImage(range)) {
      range.requireVersion(image);
    }
    range.patternError().ifPresent(invalid -> warnings.add(invalid.getMessage()));
    if (!range.appliesTo(requireNonNull(image.tag()))) {
      return Optional.empty();
    }
    try {
      Optional<Reference> promoted = TagMoves.promotedFor(current.spec());
      if (promoted.isPresent()) {
        return promoted
            .flatMap(Reference::tagOnly)
            .filter(
                tag ->
                    !range
                        .newerThan(requireNonNull(image.tag()), List.of(requireNonNull(tag.tag())))
                        .isEmpty())
            .flatMap(tag -> promotedMove(followers, tag));
      }
      NewerTags tags = newerTags(range);
      Optional.ofNullable(tags.warning()).ifPresent(warnings::add);
      return tags.best().flatMap(any -> moveForThisRun(followers, tags));
    } catch (EngineUnavailableException lost) {
      throw lost;
    } catch (AgentException failure) {
      error = observer.isOffline() ? null : failure;
      return Optional.empty();
    }
  }

  private boolean isSetForImage(VersionRange range) {
    PolicySettings settings = observer.settings();
    return settings.entryOf(image).find(PolicyKey.TRACK).isPresent()
        || !VersionRange.of(settings.general()).equals(Optional.of(range));
  }

  /** A staged rollout has chosen the tag, so the registry's tags are not listed. */
  private Optional<ImagePlan> promotedMove(Followers followers, Reference tag) {
    List<Container> plain =
        followers.containers().stream()
            .map(ObservedContainer::container)
            .filter(each -> definitionOf(each).isEmpty())
            .toList();
    List<Service> services = followers.services().stream().map(ObservedService::service).toList();
    ImageSpec spec =
        TagMoves.pinIfPromoted(
            requested.forNewerTag(tag), current.spec().puppet(), state.images().get(tag));
    if (spec.pin() == null || (plain.isEmpty() && services.isEmpty())) {
      return Optional.empty();
    }
    ImagePlan move = planMove(spec, current.observed().inventory().moving(plain, services, tag));
    if (move.error().isPresent()) {
      throw move.error().get();
    }
    if (!TagMoves.isDue(move) && !TagMoves.changesNothing(move)) {
      pending.add(PendingTag.of(move, observer.settings().rangeFlags()));
    }
    return Optional.of(move).filter(TagMoves::isDue);
  }

  private ImagePlan planMove(ImageSpec spec, Inventory moved) {
    return Planner.plan(observer.observe(spec, moved, current.observed().tracking().asMove()));
  }

  private NewerTags newerTags(VersionRange range) {
    LocalImage local = current.tag().local();
    ImageResolver resolver = observer.open(image);
    return local == null
        ? resolver.newerTags(range, observer.platformsToPull(current.spec(), null))
        : resolver.newerTags(
            range,
            observer.platformsToPull(current.spec(), current.tag().platform()),
            local.created());
  }

  private Optional<ImagePlan> moveForThisRun(Followers followers, NewerTags tags) {
    List<Container> plain = new ArrayList<>();
    List<String> definitions = new ArrayList<>();
    for (ObservedContainer each : followers.containers()) {
      definitionOf(each.container())
          .ifPresentOrElse(definitions::add, () -> plain.add(each.container()));
    }
    List<Service> services = followers.services().stream().map(ObservedService::service).toList();
    if (!plain.isEmpty() || !services.isEmpty()) {
      return moveForThisRun(
          tags, tag -> current.observed().inventory().moving(plain, services, tag));
    }
    tags.stream()
        .filter(tag -> !state.images().get(tag.image()).quarantines(tag.version().content()))
        .findFirst()
        .filter(tag -> current.tag().localVersion().filter(tag.version()::sameAs).isEmpty())
        .map(
            tag ->
                definitions.isEmpty()
                    ? PendingTag.unused(tag.image())
                    : PendingTag.definedIn(tag.image(), definitions.get(0)))
        .ifPresent(pending::add);
    return Optional.empty();
  }

  private Optional<ImagePlan> moveForThisRun(
      NewerTags tags, Function<Reference, Inventory> movedTo) {
    for (Iterator<NewerTag> each = tags.stream().iterator(); each.hasNext(); ) {
      Reference tag = each.next().image();
      ImagePlan move = planMove(requested.forNewerTag(tag), movedTo.apply(tag));
      Optional<AgentException> failure = move.error();
      if (failure.isPresent() && NOT_FOR_THIS_HOST.contains(failure.get().kind())) {
        continue;
      } else if (failure.isPresent()) {
        throw failure.get();
      } else if (TagMoves.isDue(move) || TagMoves.changesNothing(move)) {
        return Optional.of(move).filter(TagMoves::isDue);
      }
      PendingTag waiting = PendingTag.of(move, observer.settings().rangeFlags());
      pending.add(waiting);
      if (waiting.hold() == Reason.MIN_AGE) {
        // Only a tag that an earlier run has seen can have reached the minimum age.
        return moveForThisRun(
            tags.only(
                other ->
                    !other.equals(tag) && !state.images().get(other).tag().waiting().isEmpty()),
            movedTo);
      } else if (waiting.hold() != Reason.QUARANTINED && waiting.hold() != Reason.UNSIGNED) {
        break;
      }
    }
    return Optional.empty();
  }

  /** What sets the container's tag, such as a Compose file; empty if the agent may change it. */
  private Optional<String> definitionOf(Container container) {
    if (current.spec().related().containers().contains(container.name())) {
      return Optional.of("Docker::Run[" + container.name() + "]");
    }
    return container.reference().equals(Optional.of(image))
        ? observer.drivers().definitionOf(container, current.spec().policy())
        : Optional.of("the source of the local tag " + container.image());
  }
}
