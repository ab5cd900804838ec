package io.github.dockerdigest.lab;

import java.util.Locale;

/** Docker's two ways to keep images. The lab runs each on another version of the engine. */
public enum ImageStore {
  CLASSIC,
  CONTAINERD;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
