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

  /** The key that {@code docker login} writes, and that is passed to credential helpers. */
  static String key(Repository repository) {
    return repository.onDockerHub() ? HUB_KEY : repository.host();
  }

  /**
   * The stored names that match a repository, best first: Podman's names with a path (longest
   * first), then Docker's own key, then other spellings of the host.
   */
  static List<String> matching(Collection<String> stored, Repository repository) {
    String wanted = canonical(repository.host()) + "/" + repository.path() + "/";
    return stored.stream()
        // A web login to Docker Hub stores tokens under these names that no registry accepts.
        .filter(name -> !(name.startsWith(HUB_KEY) && name.endsWith("-token")))
        .filter(name -> wanted.startsWith(scope(name) + "/"))
        .sorted(
            Comparator.<String>comparingInt(name -> -scope(name).length())
                .thenComparing(name -> !name.equals(key(repository))))
        .toList();
  }

  /** In a URL the path is an API version. Only in a name without a scheme is it a namespace. */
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
