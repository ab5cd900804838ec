package io.github.dockerdigest.sync;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.plan.Candidate;
import io.github.dockerdigest.plan.Candidates;
import io.github.dockerdigest.plan.Decision;
import io.github.dockerdigest.plan.Holds;
import io.github.dockerdigest.plan.Timing;
import io.github.dockerdigest.resolve.ImageResolver;
import io.github.dockerdigest.resolve.RemoteImages;
import io.github.dockerdigest.state.ImageRecord;
import io.github.dockerdigest.state.Observed;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the checks of one image share: its record, its holds and one deadline at the registry. */
final class Inquiry {
  final Host host;
  final Goal goal;
  final Observed observed;
  final Holds holds;
  final ImageResolver resolver;
  final RemoteImages remote;

  Inquiry(Host host, Goal goal) {
    ImageRecord record = host.state().images().get(goal.image());
    Timing timing = goal.policy().timing();
    this.host = host;
    this.goal = goal;
    this.observed = record.observed();
    this.holds =
        new Holds(
            goal.ensure(),
            goal.policy().staged(),
            timing.minAgeOn(host.engine().info().identity()),
            timing.window(),
            record.quarantine(),
            host.now().atZone(host.clock().getZone()));
    this.resolver = host.resolver().open(goal.image(), goal.login());
    this.remote = resolver.images();
  }

  /**
   * Queues {@code latest} for one follower of the tag, and decides what that follower gets.
   *
   * @param proof fails for a digest that cannot be pulled
   */
  Decision choose(
      String follower, @Nullable Content have, ImageVersion latest, Consumer<Digest> proof) {
    List<Candidate> sightings =
        new ArrayList<>(
            Candidates.after(
                stillAhead(observed.waiting().get(follower), have, latest),
                latest,
                release -> release.content().sameAs(have) || holds.quarantines(release),
                holds.now().toInstant()));
    Decision decision = holds.decide(have, sightings);
    for (ImageVersion older = decision.target();
        older != null && !older.equals(latest) && isGone(older, proof);
        older = decision.target()) {
      ImageVersion gone = older;
      sightings.removeIf(sighting -> sighting.release().equals(gone));
      decision = holds.decide(have, sightings);
    }
    host.observe(goal.image(), seen -> seen.with(follower, new Observed.Waiting(have, sightings)));
    return decision;
  }

  void caughtUp(String follower) {
    if (observed.waiting().containsKey(follower)) {
      host.observe(goal.image(), seen -> seen.with(follower, null));
    }
  }

  /**
   * Where someone has deployed content that was never seen here, the queue may be older than it.
   */
  private static List<Candidate> stillAhead(
      Observed.@Nullable Waiting queue, @Nullable Content have, ImageVersion latest) {
    if (queue == null) {
      return List.of();
    }
    boolean placed =
        have == null
            || have.sameAs(queue.behind())
            || queue.sightings().stream().anyMatch(seen -> have.sameAs(seen.release().content()));
    return queue.sightings().stream()
        .filter(seen -> placed || seen.release().sameAs(latest))
        .toList();
  }

  private boolean isGone(ImageVersion release, Consumer<Digest> proof) {
    try {
      if (!host.remote().offline()) {
        proof.accept(release.digest());
      }
      return false;
    } catch (AgentException failure) {
      if (failure.kind() == ErrorKind.NOT_PULLABLE || failure.kind() == ErrorKind.NO_PLATFORM) {
        return true;
      }
      throw failure;
    }
  }
}
