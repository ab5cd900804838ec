package io.github.dockerdigest.image;

/** One version of a tag: its top-level digest, and its content for this host. */
public record ImageVersion(Digest digest, Content content) {
  public boolean sameAs(ImageVersion other) {
    return digest.equals(other.digest) || content.sameAs(other.content);
  }
}
