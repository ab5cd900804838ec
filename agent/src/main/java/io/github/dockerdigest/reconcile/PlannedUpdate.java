package io.github.dockerdigest.reconcile;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Change;
import io.github.dockerdigest.plan.Update;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An update that {@code sync} would make. The fields are public, as JSON.
 *
 * @param steps in order
 * @param refusal why some or all of the workloads would not be updated
 */
public record PlannedUpdate(
    List<String> images, List<Change> steps, @JsonIgnore @Nullable AgentException refusal) {

  static PlannedUpdate resuming(Update update) {
    List<String> images = update.references().stream().map(Reference::toString).toList();
    Change resume =
        new Change(
            Change.Verb.RESUME,
            images.get(0),
            "the update of " + update.name(),
            "it was interrupted");
    return new PlannedUpdate(images, List.of(resume), null);
  }

  public Outcome outcome() {
    return new Outcome(steps.stream().map(Change::planned).toList(), refusal);
  }
}
