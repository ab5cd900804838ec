package io.github.dockerdigest.doctor;

import java.util.List;

/** The result of {@code doctor}. */
public record Diagnosis(Step engine, List<Image> images) {
  /**
   * The checks of one image, up to the first that failed. Its fields are the command's JSON output.
   */
  public record Image(String image, List<Step> steps) {}

  public boolean healthy() {
    return !engine.failed()
        && images.stream().flatMap(image -> image.steps().stream()).noneMatch(Step::failed);
  }
}
