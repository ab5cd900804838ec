package io.github.dockerdigest.image;

/** One thing that a tag has pointed at: its top-level digest, and its content for this host. */
public record Release(Digest digest, Content content) {
  public boolean sameAs(Release other) {
    return digest.equals(other.digest) || content.sameAs(other.content);
  }
}
