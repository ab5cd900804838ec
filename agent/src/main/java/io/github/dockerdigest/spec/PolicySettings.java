package io.github.dockerdigest.spec;

import io.github.dockerdigest.image.Reference;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The per-image settings ({@link UpdatePolicy}) from flags, environment variables and the settings
 * file.
 *
 * @param general the values for all images
 * @param rangeFlags the {@link VersionRange#KEYS} that command-line flags have set; they are also
 *     in {@code general}
 * @param images the images that are checked even if no container uses them
 * @param entries the values that the settings file has under an entry of {@code images}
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

  /**
   * The same settings, in which the entry of {@code declared} also applies to its newer {@code
   * tag}.
   */
  public PolicySettings inheriting(Reference tag, Reference declared) {
    if (tag.equals(declared)) {
      return this;
    }
    Map<Reference, UpdatePolicy> extended = new HashMap<>(entries);
    extended.put(tag, entryOf(tag).over(entryOf(declared)));
    return new PolicySettings(general, rangeFlags, images, extended, groups, select);
  }
}
