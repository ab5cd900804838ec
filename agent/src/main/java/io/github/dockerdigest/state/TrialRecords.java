package io.github.dockerdigest.state;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Trial;
import io.github.dockerdigest.plan.Trials;
import java.time.Instant;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Stores the {@link Trials} of each image: which versions this host has run as a canary in a staged
 * rollout, and for how long. If a file is lost, the soak time (how long the image has run
 * healthily) starts again from zero.
 */
public final class TrialRecords {
  record StoredTrial(
      Digest content,
      List<Digest> digests,
      Instant since,
      @Nullable Instant until,
      boolean healthy) {
    static StoredTrial of(Trial trial) {
      return new StoredTrial(
          trial.content(), trial.digests(), trial.since(), trial.until(), trial.healthy());
    }

    Trial toTrial() {
      return new Trial(content, List.copyOf(digests), since, until, healthy);
    }
  }

  record Stored(List<StoredTrial> trials, Instant seenAt, @Nullable Instant upSince) {
    static Stored of(Trials all) {
      return new Stored(
          all.trials().stream().map(StoredTrial::of).toList(), all.seenAt(), all.upSince());
    }

    Trials toTrials() {
      return new Trials(trials.stream().map(StoredTrial::toTrial).toList(), seenAt, upSince);
    }
  }

  private final StateFiles files;

  TrialRecords(StateFiles files) {
    this.files = files;
  }

  public Trials get(Reference image) {
    return files
        .readOrDiscard(name(image), StateFiles.Parser.of(Stored.class, Stored::toTrials))
        .orElse(Trials.NONE);
  }

  /** Most calls change only the time of the last check, and skip the fsync. */
  public void update(Reference image, UnaryOperator<Trials> change) {
    files.exclusively(
        () -> {
          Trials before = get(image);
          Trials after = change.apply(before);
          boolean durable = !after.trials().equals(before.trials());
          files.replace(name(image), StateCodec.encode(Stored.of(after)), durable);
        });
  }

  private static String name(Reference image) {
    return RecordStore.nameOf("trials", image);
  }
}
