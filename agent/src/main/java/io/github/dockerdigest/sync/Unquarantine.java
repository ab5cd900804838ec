package io.github.dockerdigest.sync;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.state.Event;
import io.github.dockerdigest.state.ImageRecord;
import io.github.dockerdigest.state.State;
import java.util.List;

/** {@code unquarantine}. */
public final class Unquarantine {
  private final Intervention intervention;

  public Unquarantine(Host host, Reference image) {
    this.intervention = Intervention.of(host, image);
  }

  public ImageReport lift() {
    return intervention.reporting(
        () -> {
          State state = intervention.host().state();
          Reference image = intervention.goal().image();
          List<Digest> lifted =
              state.images().get(image).quarantine().stream()
                  .map(ImageVersion::digest)
                  .distinct()
                  .toList();
          state.images().update(image, ImageRecord::withoutQuarantine);
          for (Digest digest : lifted) {
            Event event = intervention.event(Event.Action.UNQUARANTINED, null, digest, List.of());
            state.ifPossible(() -> state.history().add(event));
          }
          return lifted.stream().map(digest -> "lifted the quarantine of " + digest).toList();
        });
  }
}
