package io.github.dockerdigest.reconcile;

import static java.util.Objects.requireNonNullElse;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.observe.Observer;
import io.github.dockerdigest.plan.Event;
import io.github.dockerdigest.plan.Freeze;
import io.github.dockerdigest.plan.ImagePlan;
import io.github.dockerdigest.plan.ImageRecord;
import io.github.dockerdigest.plan.ManualControls;
import io.github.dockerdigest.plan.PendingUpdate;
import io.github.dockerdigest.plan.Retry;
import io.github.dockerdigest.spec.Caller;
import io.github.dockerdigest.spec.Intervention;
import io.github.dockerdigest.state.State;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The commands with which an operator blocks or allows updates: {@code freeze}, {@code unfreeze},
 * {@code approve} and {@code unquarantine}. See docs/control.md.
 */
public record Controls(Reconciler reconciler) {
  private static final Logger LOG = LoggerFactory.getLogger(Controls.class);

  public ImageReport unquarantine(Reference image) {
    return attempt(
        image, () -> reconciler.updater().runner().locked(image, () -> liftQuarantine(image)));
  }

  /** {@code digest} is the user's text; null approves the update that the last check found. */
  public ImageReport approve(Reference image, @Nullable String digest) {
    return attempt(
        image,
        () -> {
          ImagePlan seen = reconciler.offline().planForStatus(image);
          ImageVersion version =
              waiting(seen, digest)
                  .or(() -> waiting(reconciler.planForStatus(image), digest))
                  .orElseGet(() -> fromRegistry(seen, digest));
          state()
              .controls()
              .update(
                  controls -> controls.with(new ManualControls.Approved(seen.declared(), version)));
          record(image, Event.Action.APPROVED, version.digest(), "by command");
          return new Outcome(List.of("approved " + version.digest()), null);
        });
  }

  /** Freezes the whole host if no image is given. Returns the messages for the user. */
  public List<String> freeze(List<Reference> images, Instant until) {
    List<Freeze> added =
        images.isEmpty()
            ? List.of(freezeOf(null, until))
            : images.stream().map(image -> freezeOf(declared(image), until)).toList();
    state()
        .controls()
        .update(
            controls -> {
              ManualControls changed = controls;
              for (Freeze freeze : added) {
                changed = changed.with(freeze);
              }
              return changed;
            });
    added.forEach(freeze -> record(freeze.image(), Event.Action.FROZEN, null, "until " + until));
    return added.stream().map(freeze -> subjectOf(freeze) + ": " + freeze.describe()).toList();
  }

  /** Lifts every freeze that a command has set, if no image is given. */
  public List<String> unfreeze(List<Reference> images) {
    List<Reference> named = images.stream().map(this::declared).toList();
    List<Freeze> all = state().controls().get().freezes();
    List<Freeze> lifted =
        all.stream()
            .filter(
                each -> named.isEmpty() || (each.image() != null && named.contains(each.image())))
            .toList();
    if (!named.isEmpty()
        && lifted.isEmpty()
        && all.stream().anyMatch(each -> each.image() == null)) {
      throw new AgentException(
          ErrorCode.INVALID_ARGUMENTS,
          "all images are frozen together; run `docker-digest unfreeze` without a name, and then"
              + " freeze those that must wait");
    }
    if (!lifted.isEmpty()) {
      state().controls().update(controls -> controls.without(lifted::contains));
    }
    lifted.forEach(freeze -> record(freeze.image(), Event.Action.UNFROZEN, null, "by command"));
    all.stream()
        .filter(each -> each.image() == null && !lifted.contains(each))
        .forEach(each -> LOG.warn("all images are still {}", each.describe()));
    return lifted.stream().map(freeze -> subjectOf(freeze) + ": lifted the freeze").toList();
  }

  private Outcome liftQuarantine(Reference image) {
    ImageRecord record = state().images().get(image);
    List<Digest> lifted =
        record.quarantine().stream().map(ImageVersion::digest).distinct().toList();
    Retry retry = record.deployed().retry();
    Stream<String> delays =
        retry.versions().stream()
            .filter(version -> retry.holds(version.content(), state().clock().instant()))
            .map(version -> "ended the retry delay of " + version.digest());
    state().images().update(image, ImageRecord::withoutQuarantine);
    lifted.forEach(digest -> record(image, Event.Action.UNQUARANTINED, digest, "by command"));
    return new Outcome(
        Stream.concat(lifted.stream().map(digest -> "lifted the quarantine of " + digest), delays)
            .toList(),
        null);
  }

  private static Optional<ImageVersion> waiting(ImagePlan plan, @Nullable String digest) {
    return PendingUpdate.of(plan)
        .map(PendingUpdate::version)
        .filter(
            version ->
                digest == null || Digest.among(digest, List.of(version.digest())).isPresent());
  }

  /** A digest can be approved before the tag points at it. */
  private ImageVersion fromRegistry(ImagePlan plan, @Nullable String typed) {
    Reference image = plan.spec().image();
    Digest digest =
        Optional.ofNullable(typed)
            .flatMap(text -> Digest.tryParse(text.strip().replaceFirst("^.*@", "")))
            .orElseThrow(
                () ->
                    new AgentException(
                        ErrorCode.INVALID_ARGUMENTS,
                        "%s is waiting for %s, so nothing was approved; `docker-digest check %2$s` shows what is"
                            .formatted(
                                typed == null ? "no update" : "no such digest", image.familiar())));
    Observer observer = reconciler.observer();
    try {
      return observer
          .open(image)
          .verify(digest, observer.platformsToPull(plan.spec(), plan.tag().platform()))
          .get(0)
          .version();
    } catch (AgentException error) {
      throw error.within("nothing was approved");
    }
  }

  private ImageReport attempt(Reference image, Supplier<Outcome> change) {
    try {
      return reconciler.reportOffline(image, change.get());
    } catch (AgentException error) {
      return reconciler.reportOffline(image, Outcome.failed(error));
    }
  }

  private Freeze freezeOf(@Nullable Reference image, Instant until) {
    Intervention command = reconciler.observer().intervention();
    return new Freeze(image, until, command.reason(), command.user());
  }

  private static String subjectOf(Freeze freeze) {
    return freeze.image() == null ? "all images" : freeze.image().familiar();
  }

  private void record(
      @Nullable Reference image, Event.Action action, @Nullable Digest digest, String why) {
    Event event =
        new Event(
            state().clock().instant().truncatedTo(ChronoUnit.MILLIS),
            requireNonNullElse(image, Event.ALL_IMAGES),
            action,
            null,
            digest,
            why,
            List.of(),
            Caller.COMMAND.toString());
    state().ifPossible(() -> state().history().add(event.by(reconciler.observer().intervention())));
  }

  private Reference declared(Reference image) {
    return state().images().get(image).declared();
  }

  private State state() {
    return reconciler.recovery().state();
  }
}
