package io.github.dockerdigest.sites;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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

  /** Charts add these to a tag, and put these between the registry and the name. */
  private static final List<String> TAG_KEYS =
      List.of("tagsuffix", "tagprefix", "suffix", "variant", "flavor", "flavour");

  private static final List<String> PATH_KEYS =
      List.of("namespace", "org", "organization", "owner", "project", "prefix");

  private static final String OTHER_REGISTRY =
      "another key may name its registry; write the whole name here";
  private static final String OTHER_PART =
      "another key may hold a part of its name or tag; write name:tag@digest as one value";

  private final List<Field> fields = new ArrayList<>();
  private final Findings findings;
  private final RegistryKeys registries;

  Fields(Findings findings, RegistryKeys registries) {
    this.findings = findings;
    this.registries = registries;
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
      if (value != null) {
        registries.add(plain(key), value);
      }
    }
  }

  /** The fields of a container, whose {@code image} is a whole reference. */
  void readContainer() {
    if (has("imagetag") || has("imagedigest")) {
      readResource();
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
      readResource();
    } else {
      join(
          List.of(title),
          title,
          all("imagetag"),
          all("imagedigest", "digest"),
          Findings.Place.TITLE);
    }
  }

  /** Fields of which nothing is known but their names. */
  void readAny() {
    for (Field field : fields) {
      if (field.key().endsWith("image") && field.value() != null) {
        named(field.value(), field.key().substring(0, field.key().length() - "image".length()));
      }
    }
  }

  /** A mapping under {@code image}, as in Helm's values. */
  void readParts() {
    Word name = first("repository", "repo", "name");
    if (name == null || has("image")) {
      readAny();
      return;
    }
    List<Word> tags = all("tag");
    List<Word> digests = all("digest", "sha", "sha256");
    List<Word> hosts = all("registry");
    Word global = registries.global();
    boolean hostless = hosts.isEmpty() && !Site.hasRegistry(name.text());
    boolean splitName =
        all("repository").size() > 1
            || all("name").stream().anyMatch(other -> !name.text().endsWith(other.text()))
            || PATH_KEYS.stream().anyMatch(this::has);
    if (splitName || hasTagPart("")) {
      findings.ambiguous(parts(name, tags, digests), OTHER_PART);
    } else if (differ(concat(hosts, global == null ? List.of() : List.of(global)))
        || (hostless && (registries.hasInherited() || hasRegistryKeyBeside(name)))) {
      // Charts disagree on whether the global registry or the image's own comes first.
      findings.ambiguous(parts(name, tags, digests), OTHER_REGISTRY);
    } else {
      Word host = hostless ? global : first("registry");
      join(
          host == null ? List.of(name) : List.of(host, name),
          name,
          tags,
          digests,
          Findings.Place.LIKELY);
    }
    readAny();
  }

  /** An entry of Kustomize's {@code images}. Its name alone selects images, and must stay. */
  void readOverride() {
    Word name = first("newname", "name");
    if (name != null && has("newtag")) {
      Word untagged = new Word(name.start(), name.text().replaceFirst("(:[^/:@]*+)?(@.*)?$", ""));
      if (has("tagsuffix")) {
        findings.ambiguous(parts(untagged, all("newtag"), all("digest")), OTHER_PART);
      } else {
        join(List.of(untagged), untagged, all("newtag"), all("digest"), Findings.Place.LIKELY);
      }
    }
    readAny();
  }

  /** A Puppet resource's {@code tag} is a metaparameter, and no part of its image. */
  private void readResource() {
    for (Word name : all("image")) {
      join(
          List.of(name),
          name,
          all("imagetag"),
          all("imagedigest", "digest"),
          Findings.Place.LIKELY);
    }
  }

  private void named(Word name, String prefix) {
    List<Word> tags = all(prefix + "imagetag", prefix + "tag");
    List<Word> digests = all(prefix + "imagedigest", prefix + "digest", prefix + "imagesha");
    Word global = registries.global();
    boolean otherRegistry =
        registries.hasOwn(prefix)
            || registries.hasInherited()
            || (global != null && !RegistryKeys.isDockerHub(global.text()));
    boolean namesImage = Site.hasTag(name.text()) || !tags.isEmpty() || !digests.isEmpty();
    if (otherRegistry && namesImage && !Site.hasRegistry(name.text())) {
      findings.ambiguous(parts(name, tags, digests), OTHER_REGISTRY);
    } else if (!Site.hasTag(name.text())
        && namesImage
        && (hasTagPart(prefix) || hasTagPart(prefix + "image"))) {
      findings.ambiguous(parts(name, tags, digests), OTHER_PART);
    } else {
      join(List.of(name), name, tags, digests, Findings.Place.LIKELY);
    }
  }

  /** {@code path} is the name, after its registry if that has a key of its own. */
  private void join(
      List<Word> path, Word name, List<Word> tags, List<Word> digests, Findings.Place place) {
    String joined =
        path.stream()
            .map(part -> part.text().replaceFirst("/$", ""))
            .collect(Collectors.joining("/"));
    boolean tagged = Site.hasTag(name.text());
    if (!joined.contains("@")
        && (differ(digests)
            || differ(tags)
            || (tagged
                && !digests.isEmpty()
                && tags.stream().anyMatch(tag -> !name.text().endsWith(":" + tag.text()))))) {
      findings.ambiguous(
          parts(name, tags, digests), "it has several tags or digests; keep one of each");
      return;
    }
    List<Word> parts = new ArrayList<>(List.of(name));
    if (!tags.isEmpty() && !tagged) {
      parts.add(tags.get(0));
      joined += ":" + tags.get(0).text();
    }
    if (!digests.isEmpty() && !joined.contains("@")) {
      parts.add(digests.get(0));
      joined += "@" + digests.get(0).text();
    }
    if (path.size() == 1 && parts.size() == 1) {
      whole(name, place);
    } else {
      noteIfLocal(joined);
      boolean ownRegistry = path.size() == 1 ? Site.hasRegistry(joined) : has("registry");
      findings.split(joined, parts, !ownRegistry && place == Findings.Place.LIKELY);
    }
  }

  /** Such as {@code defaultRegistry} or {@code hub}. The repository itself is the name here. */
  private boolean hasRegistryKeyBeside(Word name) {
    RegistryKeys others = new RegistryKeys(null);
    for (Field field : fields) {
      if (field.value() != null && !field.value().equals(name)) {
        others.add(field.key(), field.value());
      }
    }
    return others.hasOwn("");
  }

  private boolean hasTagPart(String prefix) {
    return TAG_KEYS.stream().anyMatch(key -> has(prefix + key));
  }

  private static List<Word> parts(Word name, List<Word> tags, List<Word> digests) {
    return concat(List.of(name), concat(tags, digests));
  }

  private static List<Word> concat(List<Word> first, List<Word> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  private static boolean differ(List<Word> values) {
    return values.stream().map(Word::text).distinct().count() > 1;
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
      keptBare = Site.FOUND_BY_NAME;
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
      findings.keepBare(name, Site.BUILT);
    } else if (policy.equalsIgnoreCase("never")) {
      findings.keepBare(name, Site.NEVER_PULLED);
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
    return all(keys).stream().findFirst().orElse(null);
  }

  /** The values of the first of these keys that has any. A template's branches can repeat a key. */
  private List<Word> all(String... keys) {
    for (String key : keys) {
      List<Word> values =
          fields.stream()
              .filter(field -> field.key().equals(key))
              .flatMap(field -> Stream.ofNullable(field.value()))
              .toList();
      if (!values.isEmpty()) {
        return values;
      }
    }
    return List.of();
  }
}
