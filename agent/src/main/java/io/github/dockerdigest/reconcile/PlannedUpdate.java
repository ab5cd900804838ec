package io.github.dockerdigest.reconcile;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Change;
import io.github.dockerdigest.plan.Update;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An update that {@code sync} would make. The JSON output has these fields, so do not rename them.
 *
 * @param steps in order
 * @param refusal why some or all of the workloads would not be updated
 * @param stepsOfCompanions if several images are updated together, the steps of each image but the
 *     first
 */
public record PlannedUpdate(
    List<String> images,
    List<Change> steps,
    @JsonIgnore @Nullable AgentException refusal,
    @JsonIgnore Map<Reference, List<Change>> stepsOfCompanions) {
  static PlannedUpdate of(Reference image, List<Change> steps, @Nullable AgentException refusal) {
    return new PlannedUpdate(List.of(image.toString()), steps, refusal, Map.of());
  }

  static PlannedUpdate of(UpdateDraft draft) {
    Map<Reference, List<Change>> otherImages = new HashMap<>(draft.changes());
    otherImages.remove(draft.update().references().get(0));
    return new PlannedUpdate(imagesOf(draft.update()), draft.steps(), draft.refusal(), otherImages);
  }

  static PlannedUpdate resuming(Update update) {
    List<String> images = imagesOf(update);
    Change resume =
        new Change(
            Change.Verb.RESUME,
            images.get(0),
            "the update of " + update.name(),
            "it was interrupted");
    return new PlannedUpdate(images, List.of(resume), null, Map.of());
  }

  /** The steps that belong to one image. Hooks are listed under the first image. */
  public Outcome outcomeOf(Reference image) {
    List<Change> own =
        stepsOfCompanions.getOrDefault(
            image,
            steps.stream()
                .filter(
                    step ->
                        stepsOfCompanions.values().stream()
                            .noneMatch(others -> others.contains(step)))
                .toList());
    return new Outcome(own.stream().map(Change::planned).toList(), refusal);
  }

  private static List<String> imagesOf(Update update) {
    return update.references().stream().map(Reference::toString).toList();
  }
}
