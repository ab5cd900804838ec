package io.github.dockerdigest.pin.scan;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds images in the keys and values of one YAML mapping, Puppet resource or Puppet hash, and
 * reports them to {@link Findings}.
 */
final class ImageFields {
  /**
   * One key and its value.
   *
   * @param value null for a list or a mapping
   * @param extendable false if appending a digest could break the file, as for a YAML value with an
   *     anchor or an unquoted Puppet word
   */
  private record Field(String key, @Nullable Span value, boolean extendable) {}

  private static final Set<String> TITLED_BY_IMAGE =
      Set.of(
          "docker_image_digest",
          "docker_image_digest::images",
          "docker::image",
          "docker::images",
          "docker::images::images");
  private static final List<String> BUILD_KEYS =
      List.of("build", "dockerfile", "dockerdir", "dockertar");

  /** Helm charts append the values of these keys to the tag. */
  private static final List<String> TAG_KEYS =
      List.of("tagsuffix", "tagprefix", "suffix", "variant", "flavor", "flavour");

  /** Helm charts put the values of these keys between the registry and the name. */
  private static final List<String> PATH_KEYS =
      List.of("namespace", "org", "organization", "owner", "project", "prefix");

  private static final String OTHER_REGISTRY =
      "another key may name its registry; write the whole name here";
  private static final String OTHER_PART =
      "another key may hold a part of its name or tag; write name:tag@digest as one value";

  private final List<Field> fields = new ArrayList<>();
  private final Map<String, Span> emptyValues = new HashMap<>();
  private final Findings findings;
  private final RegistryKeys registries;

  ImageFields(Findings findings, RegistryKeys registries) {
    this.findings = findings;
    this.registries = registries;
  }

  /** Whether the titles under this resource type or Hiera key are image names. */
  static boolean isTitledByImage(String type) {
    return TITLED_BY_IMAGE.contains(type);
  }

  /** {@code image_tag}, {@code imageTag} and {@code image-tag} are one key. */
  private static String normalizeKey(String key) {
    return key.replace("_", "").replace("-", "").toLowerCase(Locale.ROOT);
  }

  void add(String key, @Nullable Span value, boolean extendable) {
    if (value == null || !value.text().isEmpty()) {
      fields.add(new Field(normalizeKey(key), value, extendable));
      if (value != null) {
        registries.add(normalizeKey(key), value);
      }
    } else if (findings.parts().isEmptyString(value)) {
      emptyValues.put(normalizeKey(key), value);
    }
  }

  /** Reads the fields of a container, whose {@code image} is a complete reference. */
  void readContainer() {
    if (has("imagetag") || has("imagedigest")) {
      readResource();
      return;
    }
    for (Field field : fields) {
      if (field.key().equals("image") && field.value() != null) {
        reportImage(
            field.value(), field.extendable() ? Findings.Context.CERTAIN : Findings.Context.LIKELY);
      }
    }
  }

  /** Reads a Puppet resource whose title is its image, unless it has an {@code image} attribute. */
  void readTitled(Span title) {
    if (has("image")) {
      readResource();
    } else {
      join(
          List.of(title),
          title,
          all("imagetag"),
          all("imagedigest", "digest"),
          Findings.Context.TITLE,
          emptyDigest(""));
    }
  }

  /** Reads a mapping of unknown purpose. Any key that ends in {@code image} may hold an image. */
  void readAny() {
    for (Field field : fields) {
      if (field.key().endsWith("image") && field.value() != null) {
        readImageKey(
            field.value(), field.key().substring(0, field.key().length() - "image".length()));
      }
    }
  }

  /**
   * Reads a mapping under an {@code image} key, in which Helm values give the registry, name and
   * tag separately.
   */
  void readParts() {
    Span name = first("repository", "repo", "name");
    if (name == null || has("image")) {
      readAny();
      return;
    }
    List<Span> tags = all("tag");
    List<Span> digests = all("digest", "sha", "sha256");
    List<Span> hosts = all("registry");
    Span global = registries.global();
    boolean hostless = hosts.isEmpty() && !Occurrence.hasRegistry(name.text());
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
      Span host = hostless ? global : first("registry");
      join(
          host == null ? List.of(name) : List.of(host, name),
          name,
          tags,
          digests,
          Findings.Context.LIKELY,
          emptyDigest(""));
    }
    readAny();
  }

  /**
   * Reads an entry of Kustomize's {@code images}. An entry's {@code name} selects images, so no
   * digest is added to it.
   */
  void readOverride() {
    Span name = first("newname", "name");
    if (name != null && has("newtag")) {
      Span untagged = new Span(name.start(), name.text().replaceFirst("(:[^/:@]*+)?(@.*)?$", ""));
      if (has("tagsuffix")) {
        findings.ambiguous(parts(untagged, all("newtag"), all("digest")), OTHER_PART);
      } else {
        // Kustomize only appends newTag to the name, so it may hold the digest.
        Span tag = WrittenReference.of(all("newtag").get(0)).last();
        join(
            List.of(untagged),
            untagged,
            all("newtag"),
            all("digest"),
            Findings.Context.LIKELY,
            emptyValues.getOrDefault("digest", new Span(tag.end(), "")));
      }
    }
    readAny();
  }

  /** Ignores {@code tag}, which in a Puppet resource is a metaparameter. */
  private void readResource() {
    for (Span name : all("image")) {
      join(
          List.of(name),
          name,
          all("imagetag"),
          all("imagedigest", "digest"),
          Findings.Context.LIKELY,
          emptyDigest(""));
    }
  }

  private void readImageKey(Span name, String prefix) {
    List<Span> tags = all(prefix + "imagetag", prefix + "tag");
    List<Span> digests = all(prefix + "imagedigest", prefix + "digest", prefix + "imagesha");
    Span global = registries.global();
    boolean otherRegistry =
        registries.hasOwn(prefix)
            || registries.hasInherited()
            || (global != null && !RegistryKeys.isDockerHub(global.text()));
    boolean namesImage = Occurrence.hasTag(name.text()) || !tags.isEmpty() || !digests.isEmpty();
    if (otherRegistry && namesImage && !Occurrence.hasRegistry(name.text())) {
      findings.ambiguous(parts(name, tags, digests), OTHER_REGISTRY);
    } else if (!Occurrence.hasTag(name.text())
        && namesImage
        && (hasTagPart(prefix) || hasTagPart(prefix + "image"))) {
      findings.ambiguous(parts(name, tags, digests), OTHER_PART);
    } else {
      join(List.of(name), name, tags, digests, Findings.Context.LIKELY, emptyDigest(prefix));
    }
  }

  /**
   * Joins the parts into one reference. {@code path} is the name, preceded by the registry if that
   * has its own key.
   */
  private void join(
      List<Span> path,
      Span name,
      List<Span> tags,
      List<Span> digests,
      Findings.Context context,
      @Nullable Span firstDigest) {
    String joined =
        path.stream()
            .map(part -> part.text().replaceFirst("/$", ""))
            .collect(Collectors.joining("/"));
    boolean tagged = Occurrence.hasTag(name.text());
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
    List<Span> parts = new ArrayList<>(List.of(name));
    if (!tags.isEmpty() && !tagged) {
      WrittenReference tag = WrittenReference.of(tags.get(0));
      parts.add(tag.last());
      joined += ":" + tag.text();
    }
    if (!digests.isEmpty() && !joined.contains("@")) {
      parts.add(digests.get(0));
      joined += "@" + digests.get(0).text();
    }
    if (path.size() == 1 && parts.size() == 1) {
      reportImage(name, context);
    } else {
      noteIfLocal(joined);
      boolean ownRegistry = path.size() == 1 ? Occurrence.hasRegistry(joined) : has("registry");
      if (1 + tags.size() + digests.size() > parts.size()) {
        (tagged ? List.of(name) : parts.subList(1, parts.size()))
            .forEach(findings.parts()::markRepeated);
      }
      findings.split(
          new WrittenReference(joined, parts),
          tagged || tags.isEmpty() ? parts : concat(parts, tags.subList(0, 1)),
          !ownRegistry && context == Findings.Context.LIKELY,
          firstDigest,
          whyUnpinned(context));
    }
  }

  /**
   * Whether a key other than the name, such as {@code defaultRegistry} or {@code hub}, may hold the
   * registry.
   */
  private boolean hasRegistryKeyBeside(Span name) {
    RegistryKeys others = new RegistryKeys(null);
    for (Field field : fields) {
      if (field.value() != null && !field.value().equals(name)) {
        others.add(field.key(), field.value());
      }
    }
    return others.hasOwn("");
  }

  /**
   * The value of an empty digest key, if there is one. Such a key shows that the template accepts a
   * digest there.
   */
  private @Nullable Span emptyDigest(String prefix) {
    return emptyValues.getOrDefault(prefix + "imagedigest", emptyValues.get(prefix + "digest"));
  }

  private boolean hasTagPart(String prefix) {
    return TAG_KEYS.stream().anyMatch(key -> has(prefix + key));
  }

  private static List<Span> parts(Span name, List<Span> tags, List<Span> digests) {
    return concat(List.of(name), concat(tags, digests));
  }

  private static List<Span> concat(List<Span> first, List<Span> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  private static boolean differ(List<Span> values) {
    return values.stream().map(Span::text).distinct().count() > 1;
  }

  private void reportImage(Span name, Findings.Context context) {
    noteIfLocal(name.text());
    String keepUnpinnedReason = whyUnpinned(context);
    if (keepUnpinnedReason != null
        && context == Findings.Context.TITLE
        && !text("ensure").equals("absent")) {
      // A container that is created from a digest would no longer match this resource.
      findings.keepUnpinned(name.text(), keepUnpinnedReason);
    }
    findings.image(name, context, keepUnpinnedReason);
  }

  private @Nullable String whyUnpinned(Findings.Context context) {
    String ensure = text("ensure");
    if (ensure.equals("absent")) {
      return "it is declared absent";
    }
    if (ensure.startsWith("sha") || has("verifydigest")) {
      return "another attribute sets its digest";
    }
    return context == Findings.Context.TITLE && (has("containers") || has("services"))
        ? Occurrence.FOUND_BY_NAME
        : null;
  }

  private void noteIfLocal(String name) {
    String policy = text("pullpolicy", "imagepullpolicy");
    if (BUILD_KEYS.stream().anyMatch(this::has) || policy.equals("build")) {
      findings.keepUnpinned(name, Occurrence.BUILT);
    } else if (policy.equalsIgnoreCase("never")) {
      findings.keepUnpinned(name, Occurrence.NEVER_PULLED);
    }
  }

  private boolean has(String key) {
    return fields.stream().anyMatch(field -> field.key().equals(key));
  }

  private String text(String... keys) {
    Span value = first(keys);
    return value == null ? "" : value.text();
  }

  private @Nullable Span first(String... keys) {
    return all(keys).stream().findFirst().orElse(null);
  }

  /**
   * Returns the values of the first key that has any. A key can occur in several branches of a
   * template.
   */
  private List<Span> all(String... keys) {
    for (String key : keys) {
      List<Span> values =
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
