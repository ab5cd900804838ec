package io.github.dockerdigest.image;

/** One thing that a tag has pointed at: its top-level digest, and its content for this host. */
public record ImageVersion(Digest digest, Content content) {
  public boolean sameAs(ImageVersion other) {
    return digest.equals(other.digest) || content.sameAs(other.content);
  }
}
