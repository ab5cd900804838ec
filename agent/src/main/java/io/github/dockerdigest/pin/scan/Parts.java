package io.github.dockerdigest.pin.scan;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.image.Reference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Knows which values of a file belong to which reference. A YAML alias can put one in several. */
final class Parts {
  private final SourceFile source;
  private final Map<Integer, List<Span>> bySlot = new HashMap<>();
  private final NavigableMap<Integer, Set<List<Span>>> users = new TreeMap<>();
  private final Set<Span> bare = new HashSet<>();

  Parts(SourceFile source) {
    this.source = source;
  }

  /** Marks a value without quotes, whose type depends on its text. */
  void markBare(Span value) {
    bare.add(value);
  }

  boolean isEmptyString(Span value) {
    return source.text().startsWith("''", value.start() - 1)
        || source.text().startsWith("\"\"", value.start() - 1);
  }

  /** Keeps the tag in this value as it is, because the file repeats the tag or its digest. */
  void markRepeated(Span value) {
    users.computeIfAbsent(value.start(), start -> new HashSet<>()).add(List.of());
  }

  void add(Occurrence occurrence, List<Span> parts) {
    bySlot.put(occurrence.slot().start(), parts);
    parts.forEach(part -> users.computeIfAbsent(part.start(), start -> new HashSet<>()).add(parts));
  }

  /** Null if the tag is not written in one place, or has {@code docker-digest: ignore}. */
  @Nullable TagSlot tagOf(WrittenReference written, Reference image) {
    return written
        .find(image.tag())
        .filter(span -> !source.isExempt(span.start()))
        .map(span -> new TagSlot(span, bare.contains(span)))
        .orElse(null);
  }

  /** A new tag would also change each other reference that has this tag's or digest's place. */
  Occurrence withoutSharedTag(Occurrence occurrence) {
    TagSlot tag = occurrence.tag();
    return tag != null
            && (isShared(tag.span()) || (!occurrence.isUnpinned() && isShared(occurrence.slot())))
        ? occurrence.withTag(null)
        : occurrence;
  }

  /** A wrong comment takes the place of its references, so that a typo never widens a range. */
  List<Occurrence> withComments(List<Occurrence> found, List<TrackComment> comments) {
    List<Occurrence> result = new ArrayList<>(found);
    List<Occurrence> errors = new ArrayList<>();
    for (TrackComment comment : comments) {
      Predicate<Occurrence> meant = occurrence -> isOnLine(occurrence, comment.target());
      if (comment.error() == null && found.stream().anyMatch(meant)) {
        result.replaceAll(each -> meant.test(each) ? each.withComment(comment.policy()) : each);
      } else {
        result.removeIf(meant);
        errors.add(comment.asError());
      }
    }
    result.addAll(errors);
    return result;
  }

  boolean isOnLine(Occurrence occurrence, int line) {
    return Stream.concat(
            Stream.of(occurrence.slot()),
            bySlot.getOrDefault(occurrence.slot().start(), List.of()).stream())
        .anyMatch(part -> source.lineAt(part.start()) == line);
  }

  private boolean isShared(Span inPart) {
    return requireNonNull(users.floorEntry(inPart.start())).getValue().size() > 1;
  }
}
