package io.github.dockerdigest.image;

/**
 * One version of a tag: the digest that the tag pointed to, and the {@link Content} that this host
 * would run from it.
 */
public record ImageVersion(Digest digest, Content content) {
  public boolean sameAs(ImageVersion other) {
    return digest.equals(other.digest) || content.sameAs(other.content);
  }
}
