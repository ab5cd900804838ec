package io.github.dockerdigest.state;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Trials;
import java.util.function.UnaryOperator;

/** One file for each image of which this host has been a canary. */
public final class TrialRecords {
  private final StateFiles files;

  TrialRecords(StateFiles files) {
    this.files = files;
  }

  public Trials get(Reference image) {
    return files.read(name(image), Trials.class).orElse(Trials.NONE);
  }

  /** Most looks change only the time, and are not worth a flush. */
  public void update(Reference image, UnaryOperator<Trials> change) {
    files.exclusively(
        () -> {
          Trials before = get(image);
          Trials after = change.apply(before);
          files.replace(name(image), Envelope.seal(after), !after.trials().equals(before.trials()));
        });
  }

  private static String name(Reference image) {
    return "trials/" + StateFiles.nameFor(image) + ".json";
  }
}
