package io.github.dockerdigest.resolve;

import io.github.dockerdigest.image.Platform;
import java.util.List;

/** The platforms of an image that a caller needs. */
public sealed interface Platforms {
  /**
   * Every platform and attestation.
   *
   * @param manifestBudget how many manifests may be downloaded, as Docker Hub counts each as a
   *     pull. The remaining ones are checked with HEAD, and their blobs are not checked.
   */
  record All(int manifestBudget) implements Platforms {
    @Override
    public List<Platform> platforms() {
      return List.of();
    }
  }

  /** The first of these platforms that the image has, as an engine would choose. */
  record FirstOf(List<Platform> platforms) implements Platforms {}

  /**
   * Each of these platforms that the image has. One is enough, as a swarm service need not run on
   * every node.
   */
  record EachOf(List<Platform> platforms) implements Platforms {}

  Platforms ALL = new All(Integer.MAX_VALUE);

  /** The platforms that are named. {@link All} names none. */
  List<Platform> platforms();

  static Platforms only(Platform platform) {
    return firstOf(List.of(platform));
  }

  static Platforms firstOf(List<Platform> platforms) {
    return new FirstOf(platforms);
  }

  static Platforms eachOf(List<Platform> platforms) {
    return new EachOf(platforms);
  }
}
