package io.github.dockerdigest.plan;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;

/** A topological sort that otherwise keeps the given order. */
public final class DependencyOrder {
  private DependencyOrder() {}

  /**
   * Moves each item's dependencies in front of it. Of the items in a cycle, the first in {@code
   * items} is placed last.
   */
  public static <T> List<T> sort(List<T> items, BiPredicate<T, T> dependsOn) {
    Set<T> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    List<T> sorted = new ArrayList<>();
    items.forEach(item -> place(item, items, dependsOn, seen, sorted));
    return sorted;
  }

  private static <T> void place(
      T item, List<T> items, BiPredicate<T, T> dependsOn, Set<T> seen, List<T> sorted) {
    if (seen.add(item)) {
      items.stream()
          .filter(other -> dependsOn.test(item, other))
          .forEach(other -> place(other, items, dependsOn, seen, sorted));
      sorted.add(item);
    }
  }
}
