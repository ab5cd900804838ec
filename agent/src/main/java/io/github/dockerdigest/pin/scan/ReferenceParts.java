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

/**
 * Records which values in a file (name, tag, digest) make up each image reference. Through a YAML
 * alias, one value can belong to several references.
 */
final class ReferenceParts {
  private final SourceFile source;

  /** The values of each reference, by the offset of its digest. */
  private final Map<Integer, List<Span>> valuesByDigestOffset = new HashMap<>();

  /** The references that use each value, by the value's offset. */
  private final NavigableMap<Integer, Set<List<Span>>> referencesByValue = new TreeMap<>();

  private final Set<Span> unquoted = new HashSet<>();

  ReferenceParts(SourceFile source) {
    this.source = source;
  }

  /** Marks a value without quotes, whose type depends on its text. */
  void markUnquoted(Span value) {
    unquoted.add(value);
  }

  boolean isEmptyString(Span value) {
    return source.text().startsWith("''", value.start() - 1)
        || source.text().startsWith("\"\"", value.start() - 1);
  }

  /**
   * Prevents a change of the tag in this value, because the file repeats the tag or its digest
   * elsewhere. The empty list counts as a second reference that shares the value.
   */
  void markRepeated(Span value) {
    referencesByValue.computeIfAbsent(value.start(), start -> new HashSet<>()).add(List.of());
  }

  void add(Occurrence occurrence, List<Span> parts) {
    valuesByDigestOffset.put(occurrence.slot().start(), parts);
    parts.forEach(
        part ->
            referencesByValue.computeIfAbsent(part.start(), start -> new HashSet<>()).add(parts));
  }

  /** Null if the tag is not written in one place, or has {@code docker-digest: ignore}. */
  @Nullable TagSlot tagOf(WrittenReference written, Reference image) {
    return written
        .find(image.tag())
        .filter(span -> !source.isExempt(span.start()))
        .map(span -> new TagSlot(span, unquoted.contains(span)))
        .orElse(null);
  }

  /**
   * Prevents a change of tag if another reference shares the value that holds the tag or the
   * digest, because the edit would change that reference too.
   */
  Occurrence withoutSharedTag(Occurrence occurrence) {
    TagSlot tag = occurrence.tag();
    return tag != null
            && (isShared(tag.span()) || (!occurrence.isUnpinned() && isShared(occurrence.slot())))
        ? occurrence.withTag(null)
        : occurrence;
  }

  /**
   * Applies each comment to the references on its line. If a comment is invalid, an error replaces
   * those references, so that a typo never allows more versions than intended.
   */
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
            valuesByDigestOffset.getOrDefault(occurrence.slot().start(), List.of()).stream())
        .anyMatch(part -> source.lineAt(part.start()) == line);
  }

  private boolean isShared(Span inPart) {
    return requireNonNull(referencesByValue.floorEntry(inPart.start())).getValue().size() > 1;
  }
}
