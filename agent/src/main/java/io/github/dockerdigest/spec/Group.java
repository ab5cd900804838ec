package io.github.dockerdigest.spec;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Reference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Images that are updated and rolled back together.
 *
 * @param images in the order in which they are updated
 * @param sameLabel the image label that must have one value on all of them; empty for none
 */
public record Group(String name, List<Reference> images, String sameLabel) {
  private static final String EXAMPLE =
      "{shop: {images: [shop/api:stable, shop/web:stable], same-label: LABEL}}";

  /** Reads the setting {@code groups}. */
  public static List<Group> parseAll(String text) {
    List<Group> groups = new ArrayList<>();
    Map<Reference, String> owners = new HashMap<>();
    YamlValue.parse(text, EXAMPLE)
        .entries("groups")
        .forEach((name, value) -> groups.add(parse(Text.printable(name), value)));
    for (Group group : groups) {
      for (Reference image : group.images) {
        String other = owners.put(image, group.name);
        if (other != null) {
          throw new AgentException(
              ErrorCode.INVALID_VALUE,
              other.equals(group.name)
                  ? "%s lists %s twice; remove one".formatted(group, image.familiar())
                  : "%s is in the groups %s and %s; merge them, or remove it from one"
                      .formatted(image.familiar(), other, group.name));
        }
      }
    }
    return groups;
  }

  @Override
  public String toString() {
    return "group " + name;
  }

  private static Group parse(String name, YamlValue value) {
    String what = "group " + name;
    Map<String, YamlValue> fields = value.fields(what, List.of("images", "same-label"));
    YamlValue images = fields.get("images");
    if (images == null || !images.isList() || images.items().isEmpty()) {
      throw value.invalid(what + " needs a list of images");
    }
    return new Group(
        name,
        images.texts(what).stream().map(Reference::parse).toList(),
        Optional.ofNullable(fields.get("same-label")).map(each -> each.text(what)).orElse(""));
  }
}
