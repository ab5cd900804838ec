package io.github.dockerdigest.base;

/** Shows what a run is doing. Several activities, each with its own key, can be in progress. */
public interface Progress {
  Progress SILENT =
      new Progress() {
        @Override
        public void show(Object key, String activity, long doneBytes, long totalBytes) {}

        @Override
        public void clear(Object key) {}
      };

  /** {@code totalBytes} is zero if the size is unknown. */
  void show(Object key, String activity, long doneBytes, long totalBytes);

  default void show(Object key, String activity) {
    show(key, activity, 0, 0);
  }

  void clear(Object key);
}
