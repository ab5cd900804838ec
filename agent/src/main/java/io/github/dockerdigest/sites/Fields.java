package io.github.dockerdigest.sites;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The keys of one YAML mapping, Puppet resource or hash, and the images that they name. */
final class Fields {
  /**
   * @param value null for a list or a mapping
   * @param extendable false where text that is added to a name without a tag could do harm
   */
  private record Field(String key, @Nullable Word value, boolean extendable) {}

  private static final Set<String> TITLED_BY_IMAGE =
      Set.of(
          "docker_image_digest",
          "docker_image_digest::images",
          "docker::image",
          "docker::images",
          "docker::images::images");
  private static final List<String> BUILD_KEYS =
      List.of("build", "dockerfile", "dockerdir", "dockertar");

  private final List<Field> fields = new ArrayList<>();
  private final Findings findings;

  Fields(Findings findings) {
    this.findings = findings;
  }

  /** For a resource type or a Hiera key. */
  static boolean isTitledByImage(String type) {
    return TITLED_BY_IMAGE.contains(type);
  }

  /** {@code image_tag}, {@code imageTag} and {@code image-tag} are one key. */
  private static String plain(String key) {
    return key.replace("_", "").replace("-", "").toLowerCase(Locale.ROOT);
  }

  void add(String key, @Nullable Word value, boolean extendable) {
    if (value == null || !value.text().isEmpty()) {
      fields.add(new Field(plain(key), value, extendable));
    }
  }

  /** The fields of a container, whose {@code image} is a whole reference. */
  void readContainer() {
    if (has("imagetag") || has("imagedigest")) {
      readAny();
      return;
    }
    for (Field field : fields) {
      if (field.key().equals("image") && field.value() != null) {
        whole(field.value(), field.extendable() ? Findings.Place.CERTAIN : Findings.Place.LIKELY);
      }
    }
  }

  /** The fields of a resource whose title is its image, unless a field says otherwise. */
  void readTitled(Word title) {
    if (has("image")) {
      readAny();
    } else {
      named(title, "", Findings.Place.TITLE);
    }
  }

  /** Fields of which nothing is known but their names. */
  void readAny() {
    for (Field field : fields) {
      if (field.key().endsWith("image") && field.value() != null) {
        String prefix = field.key().substring(0, field.key().length() - "image".length());
        named(field.value(), prefix, Findings.Place.LIKELY);
      }
    }
  }

  /** A mapping under {@code image}, as in Helm's values. */
  void readParts() {
    Word name = first("repository", "name");
    if (name != null) {
      join(first("registry"), name, first("tag"), first("digest"), Findings.Place.LIKELY);
    }
    readAny();
  }

  /** An entry of Kustomize's {@code images}. Its name alone selects images, and must stay. */
  void readOverride() {
    Word name = first("newname", "name");
    if (name != null && has("newtag")) {
      Word untagged = new Word(name.start(), name.text().replaceFirst("(:[^/:@]*+)?(@.*)?$", ""));
      join(null, untagged, first("newtag"), first("digest"), Findings.Place.LIKELY);
    }
    readAny();
  }

  private void named(Word name, String prefix, Findings.Place place) {
    boolean hostless = !name.text().matches("[^/]*[.:][^/]*/.*");
    if (first(prefix + "registry", prefix + "imageregistry") != null && hostless) {
      findings.skip(name, "another key may name its registry; write the whole name here");
      return;
    }
    Word tag = first(prefix + "imagetag", prefix + "tag");
    join(null, name, tag, first(prefix + "imagedigest", prefix + "digest"), place);
  }

  private void join(
      @Nullable Word registry,
      Word name,
      @Nullable Word tag,
      @Nullable Word digest,
      Findings.Place place) {
    List<Word> parts = new ArrayList<>(List.of(name));
    String joined = (registry == null ? "" : registry.text() + "/") + name.text();
    if (tag != null && !Site.hasTag(name.text())) {
      parts.add(tag);
      joined += ":" + tag.text();
    }
    if (digest != null && !joined.contains("@")) {
      parts.add(digest);
      joined += "@" + digest.text();
    }
    if (joined.equals(name.text())) {
      whole(name, place);
    } else {
      noteIfLocal(joined);
      findings.split(joined, parts);
    }
  }

  private void whole(Word name, Findings.Place place) {
    noteIfLocal(name.text());
    String ensure = text("ensure");
    String keptBare = null;
    if (ensure.equals("absent")) {
      keptBare = "it is declared absent";
    } else if (ensure.startsWith("sha") || has("verifydigest")) {
      keptBare = "another attribute holds it to a digest";
    } else if (place == Findings.Place.TITLE && (has("containers") || has("services"))) {
      keptBare = "its workloads are found by this name; put the digest in ensure";
    }
    if (keptBare != null && place == Findings.Place.TITLE && !ensure.equals("absent")) {
      // A container that is made from a digest no longer follows this resource.
      findings.keepBare(name.text(), keptBare);
    }
    findings.image(name, place, keptBare);
  }

  private void noteIfLocal(String name) {
    String policy = text("pullpolicy", "imagepullpolicy");
    if (BUILD_KEYS.stream().anyMatch(this::has) || policy.equals("build")) {
      findings.keepBare(name, "it is built here");
    } else if (policy.equalsIgnoreCase("never")) {
      findings.keepBare(name, "it is never pulled");
    }
  }

  private boolean has(String key) {
    return fields.stream().anyMatch(field -> field.key().equals(key));
  }

  private String text(String... keys) {
    Word value = first(keys);
    return value == null ? "" : value.text();
  }

  private @Nullable Word first(String... keys) {
    for (String key : keys) {
      for (Field field : fields) {
        if (field.key().equals(key) && field.value() != null) {
          return field.value();
        }
      }
    }
    return null;
  }
}
