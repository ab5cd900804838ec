package io.github.dockerdigest.state;

import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Workload;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A change to an image's tags and workloads, written down before it begins. It holds all that is
 * needed to finish or undo it.
 *
 * @param event what history gets where it succeeds
 * @param deploys what goes out, and is quarantined where a workload fails on it
 * @param withdraws what a rollback by command leaves, and quarantines where it succeeds
 * @param setback why it is being undone, once it is
 * @param sources where its images can be pulled again, if a prune removes them
 */
public record Update(
    Event event,
    List<Retag> tags,
    List<Workload> moves,
    List<ImageVersion> deploys,
    List<ImageVersion> withdraws,
    Safeguards safeguards,
    Phase phase,
    @Nullable Setback setback,
    List<Source> sources) {

  public static Update planned(
      Event event,
      List<Retag> tags,
      List<Workload> moves,
      List<ImageVersion> deploys,
      List<ImageVersion> withdraws,
      Safeguards safeguards) {
    return new Update(
        event, tags, moves, deploys, withdraws, safeguards, Phase.PREPARING, null, List.of());
  }

  /** How far an update has come. Each phase can be run again from its start. */
  public enum Phase {
    /** Tags move and replacements are made. Nothing has stopped. */
    PREPARING,
    ADVANCING,
    REVERTING,
    /** What was set aside is removed. */
    FINISHING
  }

  /** A tag, the image that it gets, and the one that it gets back in a rollback. */
  public record Retag(Reference name, Digest to, @Nullable Digest back) {}

  /** A failure, and the workload that it came from. */
  public record Setback(ErrorKind kind, String message, String workload) {}

  /** A local image, and the references by digest that give it. */
  public record Source(Digest id, Platform platform, List<Reference> digests) {}

  public Update with(List<Retag> allTags, List<Source> allSources) {
    return new Update(
        event, allTags, moves, deploys, withdraws, safeguards, phase, setback, allSources);
  }

  public Optional<Retag> retagOf(Reference name) {
    return tags.stream().filter(tag -> tag.name().equals(name)).findFirst();
  }

  public Reference image() {
    return event.image();
  }

  public Update in(Phase next) {
    return new Update(event, tags, moves, deploys, withdraws, safeguards, next, setback, sources);
  }

  public Update after(Setback failure, Phase next) {
    return new Update(event, tags, moves, deploys, withdraws, safeguards, next, failure, sources);
  }
}
