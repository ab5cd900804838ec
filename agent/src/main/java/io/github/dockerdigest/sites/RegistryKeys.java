package io.github.dockerdigest.sites;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The keys of a mapping, and of those around it, whose value a template may put before a name. */
final class RegistryKeys {
  private static final Pattern KEY =
      Pattern.compile(
          "(.*?)(?:default|docker|container|image){0,3}"
              + "(?:(registry)(?:host|url|name|server|prefix)?|hub|repo(?:sitory)?(?:prefix)?)");
  private static final Pattern DOCKER_HUB =
      Pattern.compile("(?:(?:index|registry-1)\\.)?docker\\.io/?");
  private static final Pattern GIT_REMOTE = Pattern.compile(".*(?:://|@).*");

  /** Of {@code profile::app::registry}, that is {@code profile::app::}. */
  private final List<String> stems = new ArrayList<>();

  private final @Nullable RegistryKeys outer;
  private @Nullable Word global;

  RegistryKeys(@Nullable RegistryKeys outer) {
    this.outer = outer;
  }

  static boolean isDockerHub(String registry) {
    return DOCKER_HUB.matcher(registry).matches();
  }

  /** {@code key} is in lower case, without separators. */
  void add(String key, Word value) {
    String text = value.text();
    Matcher match = KEY.matcher(key);
    if ((key.contains("re") || key.endsWith("hub"))
        && match.matches()
        && (match.group(2) != null || !GIT_REMOTE.matcher(text).matches())
        && !isDockerHub(text)
        && !text.equals("true")
        && !text.equals("false")) {
      stems.add(match.group(1));
    }
  }

  /** Helm's {@code global.imageRegistry} or {@code global.image.registry}. */
  void setGlobal(Word registry) {
    global = registry;
  }

  @Nullable Word global() {
    return global != null || outer == null ? global : outer.global();
  }

  /** Whether a key of this mapping may belong to the image whose key starts with {@code prefix}. */
  boolean hasOwn(String prefix) {
    return stems.stream().anyMatch(prefix::startsWith);
  }

  /** Whether a mapping further out has such a key for everything in it. */
  boolean hasInherited() {
    return outer != null && (outer.hasOwn("") || outer.hasInherited());
  }
}
