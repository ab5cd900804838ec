package io.github.dockerdigest.lab;

import java.util.List;

/** An image or an index. */
public interface Artifact {
  Blob manifest();

  /** The config and layers of an image. */
  default List<Blob> blobs() {
    return List.of();
  }

  /** The entries of an index. */
  default List<? extends Artifact> children() {
    return List.of();
  }

  default String digest() {
    return manifest().digest();
  }
}
