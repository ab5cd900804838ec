package io.github.dockerdigest.image;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A repository, fully qualified: {@code docker.io} and {@code library/nginx}. */
public record Repository(String host, String path) {
  public static final String DOCKER_HUB = "docker.io";

  public boolean onDockerHub() {
    return host.equals(DOCKER_HUB);
  }

  /** The short form that {@code docker} shows: {@code nginx}. */
  public String familiar() {
    String brief = path.replaceFirst("^library/(?=[^/]+$)", "");
    return onDockerHub()
            && !ReferenceGrammar.startsWithHost(brief)
            && !ReferenceGrammar.isImageId(brief)
        ? brief
        : toString();
  }

  public Reference at(Digest digest) {
    return new Reference(this, null, digest);
  }

  // By hand: Java would link its own at every start, which is slow.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Repository that && host.equals(that.host) && path.equals(that.path);
  }

  @Override
  public int hashCode() {
    return Objects.hash(host, path);
  }

  @Override
  public String toString() {
    return host + "/" + path;
  }
}
