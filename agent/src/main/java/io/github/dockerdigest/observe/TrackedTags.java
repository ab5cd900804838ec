package io.github.dockerdigest.observe;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Inventory;
import io.github.dockerdigest.state.ImageRecords;
import io.github.dockerdigest.state.StateFailure;
import java.util.List;

/**
 * Finds the tags that workloads have moved to. The policy key {@code track} moves them from the
 * declared tag, which the user wrote, to newer versions, such as from {@code app:1.0} to {@code
 * app:1.1}.
 */
public record TrackedTags(ImageRecords records, Inventory inventory) {

  /** The newer tags that a container or a service uses now. */
  public List<Reference> of(Reference declared) {
    return inventory
        .references()
        .filter(name -> name.repository().equals(declared.repository()) && !name.equals(declared))
        .distinct()
        .filter(name -> declaredFor(name).equals(declared))
        .toList();
  }

  /** The declared tag or, if all its workloads have moved, a newer tag that they use. */
  public Reference inUse(Reference declared) {
    return inventory.uses(declared) ? declared : of(declared).stream().findFirst().orElse(declared);
  }

  /** Returns {@code name} if its record is unreadable, so that no other image fails for that. */
  public Reference declaredFor(Reference name) {
    try {
      return records.get(name).declared();
    } catch (StateFailure unreadable) {
      return name;
    }
  }
}
