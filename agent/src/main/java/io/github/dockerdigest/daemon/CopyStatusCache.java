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

/** Each copy's last result, and who is to look at it next. A target has one worker at most. */
final class CopyStatusCache {
  /** One copy, and when its last attempt ended. */
  record Entry(Copy copy, CopyReport report, @Nullable Instant resolvedAt) {}

  private final Map<Reference, Entry> entries = new LinkedHashMap<>();
  private final Set<Reference> due = new HashSet<>();
  private final Set<Reference> inHand = new HashSet<>();

  synchronized List<Entry> entries() {
    return List.copyOf(entries.values());
  }

  List<Copy> copies() {
    return entries().stream().map(Entry::copy).toList();
  }

  synchronized boolean isInHand(Copy copy) {
    return inHand.contains(copy.target());
  }

  /** Replaces the list. A copy that stays keeps its result. */
  synchronized void follow(List<Copy> copies) {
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

  /** True where the caller is to find it a worker. One that is under way runs once more. */
  synchronized boolean request(Copy copy) {
    due.add(copy.target());
    return inHand.add(copy.target());
  }

  /** What the target's worker is to do. Empty dismisses it. */
  synchronized Optional<Copy> next(Reference target) {
    Entry entry = entries.get(target);
    if (due.remove(target) && entry != null) {
      return Optional.of(entry.copy());
    }
    inHand.remove(target);
    return Optional.empty();
  }

  synchronized void record(Copy copy, CopyReport report, Instant now) {
    entries.computeIfPresent(
        copy.target(),
        (target, last) -> last.copy().equals(copy) ? new Entry(copy, report, now) : last);
  }
}
