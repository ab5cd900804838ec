package io.github.dockerdigest.doctor;

import java.util.List;

/** All that {@code doctor} found. */
public record Diagnosis(Step engine, List<Image> images) {
  /** The steps to one image, up to the first that failed. Its fields are public, as JSON. */
  public record Image(String image, List<Step> steps) {}

  public boolean healthy() {
    return !engine.failed()
        && images.stream().flatMap(image -> image.steps().stream()).noneMatch(Step::failed);
  }
}
