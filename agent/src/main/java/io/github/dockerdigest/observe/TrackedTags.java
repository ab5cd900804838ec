package io.github.dockerdigest.observe;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Inventory;
import io.github.dockerdigest.state.ImageRecords;
import io.github.dockerdigest.state.StateFailure;
import java.util.List;

/** Finds the newer tags that {@code track} has moved the workloads of a declared tag to. */
public record TrackedTags(ImageRecords records, Inventory inventory) {

  /** Those that a container or a service follows now. */
  public List<Reference> of(Reference declared) {
    return inventory
        .references()
        .filter(name -> name.repository().equals(declared.repository()) && !name.equals(declared))
        .distinct()
        .filter(name -> declaredFor(name).equals(declared))
        .toList();
  }

  /** The declared tag itself, unless all its workloads have left it. */
  public Reference inUse(Reference declared) {
    return inventory.uses(declared) ? declared : of(declared).stream().findFirst().orElse(declared);
  }

  /** An unreadable record fails only its own image. */
  public Reference declaredFor(Reference name) {
    try {
      return records.get(name).declared();
    } catch (StateFailure unreadable) {
      return name;
    }
  }
}
