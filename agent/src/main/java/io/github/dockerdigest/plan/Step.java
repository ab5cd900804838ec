package io.github.dockerdigest.plan;

/**
 * One step of an update. Every step is idempotent: it looks at the engine, and does what remains.
 *
 * @param target an index: into the update's images for a step on tags, into the policy's hooks for
 *     a hook, and otherwise into the update's workloads
 */
public record Step(Kind kind, int target) {

  /** What a step does. */
  public enum Kind {
    /** Runs a hook, unless the journal shows that it has begun. */
    HOOK,
    /** Points the image's tags at the new content. */
    TAG,
    /** Does all that can be done for a workload before anything stops. */
    PREPARE,
    /** Stops a workload for a before-start hook, if it can stay stopped until it is replaced. */
    STOP,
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

    public boolean isForWorkload() {
      return this != HOOK && !isForTags();
    }

    public boolean mayStopWorkload() {
      return this == STOP || this == REPLACE;
    }

    public boolean isForTags() {
      return this == TAG || this == RESTORE_TAG;
    }
  }
}
