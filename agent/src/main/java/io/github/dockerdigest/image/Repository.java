package io.github.dockerdigest.image;

/** A repository, fully qualified: {@code docker.io} and {@code library/nginx}. */
public record Repository(String host, String path) {
  public static final String DOCKER_HUB = "docker.io";

  public boolean onDockerHub() {
    return host.equals(DOCKER_HUB);
  }

  /** The short form that {@code docker} shows: {@code nginx}. */
  public String familiar() {
    String shortPath = path.replaceFirst("^library/(?=[^/]+$)", "");
    return onDockerHub()
            && !ReferenceGrammar.startsWithHost(shortPath)
            && !ReferenceGrammar.isImageId(shortPath)
        ? shortPath
        : toString();
  }

  public Reference at(Digest digest) {
    return new Reference(this, null, digest);
  }

  @Override
  public String toString() {
    return host + "/" + path;
  }
}
