package io.github.dockerdigest.pin.scan;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The keys in a YAML mapping or Puppet hash and its parents that may hold a registry, which a
 * template then prepends to an image name.
 */
final class RegistryKeys {
  private static final Pattern KEY =
      Pattern.compile(
          "(.*?)(?:default|docker|container|image){0,3}"
              + "(?:(registry)(?:host|url|name|server|prefix)?|hub|repo(?:sitory)?(?:prefix)?)");
  private static final Pattern DOCKER_HUB =
      Pattern.compile("(?:(?:index|registry-1)\\.)?docker\\.io/?");
  private static final Pattern GIT_REMOTE = Pattern.compile(".*(?:://|@).*");

  /** The prefix of each such key: {@code profile::app::} for {@code profile::app::registry}. */
  private final List<String> prefixes = new ArrayList<>();

  private final @Nullable RegistryKeys outer;
  private @Nullable Span global;

  RegistryKeys(@Nullable RegistryKeys outer) {
    this.outer = outer;
  }

  static boolean isDockerHub(String registry) {
    return DOCKER_HUB.matcher(registry).matches();
  }

  /** {@code key} is in lower case, without separators. */
  void add(String key, Span value) {
    String text = value.text();
    Matcher match = KEY.matcher(key);
    if ((key.contains("re") || key.endsWith("hub"))
        && match.matches()
        && (match.group(2) != null || !GIT_REMOTE.matcher(text).matches())
        && !isDockerHub(text)
        && !text.equals("true")
        && !text.equals("false")) {
      prefixes.add(match.group(1));
    }
  }

  /** Helm's {@code global.imageRegistry} or {@code global.image.registry}. */
  void setGlobal(Span registry) {
    global = registry;
  }

  @Nullable Span global() {
    return global != null || outer == null ? global : outer.global();
  }

  /** Whether a key of this mapping may belong to the image whose key starts with {@code prefix}. */
  boolean hasOwn(String prefix) {
    return prefixes.stream().anyMatch(prefix::startsWith);
  }

  /** Whether a parent mapping has a registry key that applies to everything inside it. */
  boolean hasInherited() {
    return outer != null && (outer.hasOwn("") || outer.hasInherited());
  }
}
