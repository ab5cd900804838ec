package io.github.dockerdigest.daemon;

import io.github.dockerdigest.copy.CopyReport;
import io.github.dockerdigest.image.Copy;
import io.github.dockerdigest.image.Reference;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The last result of each registry-to-registry copy, and the queue of copies that are due. At most
 * one worker thread copies to each target tag.
 */
final class CopyStatusCache {
  /** One copy, and when its last attempt ended. */
  record Entry(Copy copy, CopyReport report, @Nullable Instant resolvedAt) {}

  private final Map<Reference, Entry> entries = new LinkedHashMap<>();
  private final Set<Reference> due = new HashSet<>();
  private final Set<Reference> running = new HashSet<>();

  synchronized List<Entry> entries() {
    return List.copyOf(entries.values());
  }

  List<Copy> copies() {
    return entries().stream().map(Entry::copy).toList();
  }

  synchronized boolean isRunning(Copy copy) {
    return running.contains(copy.target());
  }

  /** Replaces the list of copies. A copy that is in both lists keeps its result. */
  synchronized void replace(List<Copy> copies) {
    Map<Reference, Entry> before = Map.copyOf(entries);
    entries.clear();
    for (Copy copy : copies) {
      Entry last = before.get(copy.target());
      entries.put(
          copy.target(),
          last != null && last.copy().equals(copy)
              ? last
              : new Entry(copy, CopyReport.untried(copy), null));
    }
  }

  /** Marks the copy as due. Returns true if the caller must start a worker for it. */
  synchronized boolean request(Copy copy) {
    due.add(copy.target());
    return running.add(copy.target());
  }

  /** Returns the next copy for the target's worker, or empty if the worker must stop. */
  synchronized Optional<Copy> next(Reference target) {
    Entry entry = entries.get(target);
    if (due.remove(target) && entry != null) {
      return Optional.of(entry.copy());
    }
    running.remove(target);
    return Optional.empty();
  }

  synchronized void record(Copy copy, CopyReport report, Instant now) {
    entries.computeIfPresent(
        copy.target(),
        (target, last) -> last.copy().equals(copy) ? new Entry(copy, report, now) : last);
  }
}
