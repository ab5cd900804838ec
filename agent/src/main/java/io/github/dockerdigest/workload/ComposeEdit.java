package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Containers;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.image.Reference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * How a service's Compose files differ from its containers after Puppet has edited the files. The
 * update deploys that edit with the image, and stores it in its journal.
 *
 * @param image the new {@code image}, if nothing else differs; otherwise empty. With only a new
 *     image, the service is recreated through the Engine API
 * @param hash Compose's config hash with that image
 * @param newServices the services that it now depends on, and that have no container yet
 * @param newJobs the same, for those that must complete first
 * @param toCreate all services that starting those would create
 */
record ComposeEdit(
    String image,
    String hash,
    List<String> newServices,
    List<String> newJobs,
    List<NewDependency> toCreate) {
  /**
   * Empty if nothing differs, if the files name another image than {@code tag}, or if a variable is
   * unknown.
   */
  static Optional<ComposeEdit> of(
      ComposeModel model, Inspection replica, Reference tag, Containers containers) {
    ComposeDefinition definition = model.definition();
    String hash = replica.container().label(ComposeService.HASH);
    ObjectNode references = definition.references(replica, containers);
    if (!definition.image().equals(Optional.of(tag))
        || (!model.unset().isEmpty()
            && !Collections.disjoint(model.unset(), model.uninterpolated().variables(true)))
        || model.hasHash(hash, references)) {
      return Optional.empty();
    }
    if (references.isEmpty()
        && model.hasHash(hash, Json.object().put("image", replica.container().image()))) {
      return model
          .hash(references)
          .map(
              next ->
                  new ComposeEdit(
                      Json.text(definition.json().path("image")),
                      next,
                      List.of(),
                      List.of(),
                      List.of()));
    }
    List<String> services = new ArrayList<>();
    List<String> jobs = new ArrayList<>();
    definition.json().path("depends_on").properties().stream()
        .filter(each -> each.getValue().path("required").asBoolean(true))
        .filter(each -> model.service().sibling(each.getKey()).replicas(containers).isEmpty())
        .forEach(
            each ->
                (Json.text(each.getValue().path("condition"))
                            .equals("service_completed_successfully")
                        ? jobs
                        : services)
                    .add(each.getKey()));
    List<NewDependency> toCreate =
        definition.withDependencies(ComposeModel.join(services, jobs)).stream()
            .filter(each -> model.service().sibling(each.name()).replicas(containers).isEmpty())
            .flatMap(each -> each.asNewDependency().stream())
            .filter(each -> !each.image().equals(tag))
            .toList();
    return Optional.of(new ComposeEdit("", "", services, jobs, toCreate));
  }

  /** Whether only {@code compose up} can deploy it. */
  boolean needsCompose() {
    return image.isEmpty();
  }

  void applyTo(ObjectNode request) {
    request.put("Image", image).withObjectProperty("Labels").put(ComposeService.HASH, hash);
  }
}
