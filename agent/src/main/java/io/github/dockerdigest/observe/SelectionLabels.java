package io.github.dockerdigest.observe;

import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.Inventory;
import io.github.dockerdigest.spec.ImageSpec;
import io.github.dockerdigest.spec.Select;
import io.github.dockerdigest.spec.WatchtowerLabels;
import io.github.dockerdigest.workload.ImageDefaults;
import java.util.List;
import java.util.Map;

/** Checks the labels with which the workloads of an image opt in to updates, or out of them. */
record SelectionLabels(Observer observer, ImageSpec spec) {

  /**
   * Warns of Watchtower's labels, and drops each opt-in label that a container has only inherited
   * from its image.
   */
  Inventory check(Inventory inventory) {
    List<Container> own = inventory.createdFrom(spec.names());
    own.forEach(each -> warn("container " + each.name(), each.labels()));
    inventory.servicesOf(spec.image()).forEach(each -> warn(each.toString(), each.labels()));
    List<Container> inheriting = own.stream().filter(this::inheritsOptIn).toList();
    return inheriting.isEmpty()
        ? inventory
        : new Inventory(
            inventory.containers().stream()
                .map(each -> inheriting.contains(each) ? each.withoutLabel(Select.LABEL) : each)
                .toList(),
            inventory.services(),
            inventory.temporary(),
            inventory.swarmError());
  }

  private boolean inheritsOptIn(Container container) {
    return Select.LABELLED.includes(container.labels())
        && observer
            .images()
            .describe(container.imageId(), null)
            .filter(
                image ->
                    ImageDefaults.inheritedLabels(container, image.defaults())
                        .containsKey(Select.LABEL))
            .isPresent();
  }

  private void warn(String workload, Map<String, String> labels) {
    WatchtowerLabels.warning(workload, labels).ifPresent(observer.resolver().state()::warn);
  }
}
