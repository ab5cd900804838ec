package io.github.dockerdigest.spec;

import io.github.dockerdigest.base.Spelling;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.image.Repository;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * A key of the setting {@code verify}, which says what repositories need a signature: one
 * repository, all below {@code PREFIX/*}, or {@code *}.
 *
 * @param name normalized, and without the {@code *}
 * @param prefix whether the pattern ends in {@code *}
 */
record VerifyPattern(String name, boolean prefix) {
  private static final Set<String> HUB_ALIASES =
      Set.of("index.docker.io", "registry-1.docker.io", "registry.hub.docker.com");

  static VerifyPattern parse(String text) {
    if (text.equals("*")) {
      return new VerifyPattern("", true);
    }
    boolean prefix = text.endsWith("/*");
    // Replaces the * for parsing. With only one component, Docker Hub's library/ would be added.
    String placeholder = "x/x";
    String repository = prefix ? text.substring(0, text.length() - 1) + placeholder : text;
    // A host alone would be read as an image on Docker Hub, and the rule would cover nothing.
    boolean hostAlone = !repository.contains("/") && repository.matches("localhost|.*[.:].*");
    Reference image =
        Reference.tryParse(repository + ":tag")
            .filter(parsed -> !hostAlone)
            .orElseThrow(
                () ->
                    Values.invalid(
                        Reference.asTyped(text),
                        "is not a pattern of repositories; write HOST/PATH, HOST/PATH/*, HOST/* or"
                            + " *, with no tag"));
    String name = canonical(image.repository());
    return new VerifyPattern(
        prefix ? name.substring(0, name.length() - placeholder.length()) : name, prefix);
  }

  boolean matches(Repository repository) {
    return prefix ? canonical(repository).startsWith(name) : canonical(repository).equals(name);
  }

  /**
   * Whether it would match with {@code /*} added or removed, on the repository's host, or with a
   * typo corrected. Such a pattern is probably a mistake.
   */
  boolean nearlyMatches(Repository repository) {
    List<String> own = List.of(name.split("/", 0));
    List<String> other = List.of(canonical(repository).split("/", 0));
    if (name.isEmpty() || own.size() > other.size()) {
      return false;
    }
    int[] differing =
        IntStream.range(0, own.size()).filter(at -> !own.get(at).equals(other.get(at))).toArray();
    return differing.length <= 1
        && IntStream.of(differing)
            .allMatch(
                at -> (at == 0 && own.size() > 1) || Spelling.isTypoOf(own.get(at), other.get(at)));
  }

  private static String canonical(Repository repository) {
    String host =
        repository
            .host()
            .toLowerCase(Locale.ROOT)
            .replaceFirst(":0+(?=[0-9]+$)", ":")
            .replaceFirst(":443$", "");
    if (!host.equals(Repository.DOCKER_HUB) && !HUB_ALIASES.contains(host)) {
      return host + "/" + repository.path();
    }
    return Repository.DOCKER_HUB
        + (repository.path().contains("/") ? "/" : "/library/")
        + repository.path();
  }
}
