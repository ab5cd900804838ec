package io.github.dockerdigest.auth;

import io.github.dockerdigest.image.Repository;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The names under which a registry's login may be stored. */
final class ServerNames {
  private static final String HUB_KEY = "https://index.docker.io/v1/";
  private static final Set<String> HUB_HOSTS =
      Set.of("docker.io", "index.docker.io", "registry-1.docker.io", "registry.hub.docker.com");

  private ServerNames() {}

  /** The name that {@code docker login} writes and that helpers are asked for. */
  static String key(Repository repository) {
    return repository.onDockerHub() ? HUB_KEY : repository.host();
  }

  /**
   * The stored names that cover a repository, best first: Podman's names with a path, longest
   * first, then Docker's own, then other spellings of the host.
   */
  static List<String> matching(Collection<String> stored, Repository repository) {
    String wanted = canonical(repository.host()) + "/" + repository.path() + "/";
    return stored.stream()
        // A web login to Docker Hub stores its own tokens under these; no registry takes them.
        .filter(name -> !(name.startsWith(HUB_KEY) && name.endsWith("-token")))
        .filter(name -> wanted.startsWith(scope(name) + "/"))
        .sorted(
            Comparator.<String>comparingInt(name -> -scope(name).length())
                .thenComparing(name -> !name.equals(key(repository))))
        .toList();
  }

  /** The path of a URL is an API version; only a bare name's path is a namespace. */
  private static String scope(String name) {
    String bare = name.replaceFirst("^https?://([^/]*).*", "$1").replaceFirst("(/v[12])?/*$", "");
    int slash = bare.indexOf('/');
    return slash < 0
        ? canonical(bare)
        : canonical(bare.substring(0, slash)) + bare.substring(slash);
  }

  private static String canonical(String host) {
    String lower = host.toLowerCase(Locale.ROOT);
    return HUB_HOSTS.contains(lower) ? Repository.DOCKER_HUB : lower;
  }
}
