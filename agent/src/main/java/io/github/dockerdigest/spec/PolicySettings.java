package io.github.dockerdigest.spec;

import io.github.dockerdigest.image.Reference;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The policies from flags, environment variables and the settings file.
 *
 * @param rangeFlags the keys of a version range that flags have set, which are also in {@code
 *     general}
 * @param images the images that are followed even if no container uses them
 * @param entries the keys that the settings file has for single images
 */
public record PolicySettings(
    UpdatePolicy general,
    UpdatePolicy rangeFlags,
    List<Reference> images,
    Map<Reference, UpdatePolicy> entries,
    List<Group> groups,
    Select select) {
  public UpdatePolicy entryOf(Reference image) {
    return entries.getOrDefault(image, UpdatePolicy.EMPTY);
  }

  public boolean declares(Reference image) {
    return entries.containsKey(image) || groupOf(image).isPresent();
  }

  public Optional<Group> groupOf(Reference image) {
    return groups.stream().filter(group -> group.images().contains(image)).findFirst();
  }

  /** The same settings, in which the entry of {@code declared} also applies to a newer tag. */
  public PolicySettings inheriting(Reference tag, Reference declared) {
    if (tag.equals(declared)) {
      return this;
    }
    Map<Reference, UpdatePolicy> extended = new HashMap<>(entries);
    extended.put(tag, entryOf(tag).over(entryOf(declared)));
    return new PolicySettings(general, rangeFlags, images, extended, groups, select);
  }
}
