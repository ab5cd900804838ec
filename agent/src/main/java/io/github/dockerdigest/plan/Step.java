package io.github.dockerdigest.plan;

/**
 * One step of an update. Every step is idempotent: it looks at the engine, and does what remains.
 *
 * @param target the index of an image in the update for a step on tags, and else of a workload
 */
public record Step(Kind kind, int target) {

  /** What a step does. */
  public enum Kind {
    /** Points the image's tags at the new content. */
    TAG,
    /** Does all that can be done for a workload before anything stops. */
    PREPARE,
    /** Moves a workload to the new content, and waits until it is healthy. */
    REPLACE,
    /** Checks that a workload still runs the new content, after all were replaced. */
    VERIFY,
    /** Points the image's tags at the previous content. */
    RESTORE_TAG,
    /** Moves a workload back to the previous content, and waits until it is healthy. */
    RESTORE,
    /** Checks that a workload runs the previous content, after all were restored. */
    VERIFY_RESTORED;

    public boolean isForTags() {
      return this == TAG || this == RESTORE_TAG;
    }
  }
}
