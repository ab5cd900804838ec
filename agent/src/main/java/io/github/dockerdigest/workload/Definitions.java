package io.github.dockerdigest.workload;

import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.ImagePlan;
import io.github.dockerdigest.spec.Selection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What an update deploys besides a new image under the same tag: another tag, or Compose files that
 * Puppet has edited.
 *
 * @param tags the new tag of each container that moves to one, by the container's name
 * @param composeFiles the files of each project whose edits are deployed with the image
 * @param selection decides which dependants may be recreated with a workload
 */
public record Definitions(
    Map<String, Reference> tags, Map<String, List<String>> composeFiles, Selection selection) {
  /**
   * Edited Compose files are deployed only in a Puppet run or with a new tag, as they may be half
   * written between Puppet runs.
   */
  public static Definitions of(ImagePlan plan) {
    Map<String, Reference> tags = new HashMap<>();
    plan.containersDue().stream()
        .filter(each -> each.previousTag().isPresent())
        .forEach(each -> tags.put(each.name(), each.reference().orElseThrow()));
    plan.returnsTo()
        .ifPresent(older -> plan.containersDue().forEach(each -> tags.put(each.name(), older)));
    boolean deploysEdits = plan.spec().isResource() || !tags.isEmpty();
    return new Definitions(
        tags,
        deploysEdits ? plan.spec().related().composeFiles() : Map.of(),
        plan.spec().selection());
  }

  /** The name that the container's replacement is created from. */
  Reference tagOf(Inspection container) {
    return Optional.ofNullable(tags.get(container.name()))
        .or(() -> container.container().reference())
        .orElseThrow();
  }

  /** The service with the files that Puppet has for it, if its edits are deployed. */
  Optional<ComposeService> declared(ComposeService service) {
    return Optional.ofNullable(composeFiles.get(service.project())).map(service::withFiles);
  }
}
