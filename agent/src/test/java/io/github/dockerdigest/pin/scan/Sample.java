package io.github.dockerdigest.pin.scan;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.dockerdigest.image.Digest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A file's text, in which OLD and NEW stand for two digests. */
public record Sample(String name, String text) {
  static final Digest OLD = Digest.of("old");
  public static final Digest NEW = Digest.of("new");

  public SourceFile source() {
    return SourceFile.decode(text.replace("OLD", OLD.toString()).getBytes(UTF_8)).orElseThrow();
  }

  public List<Occurrence> occurrences() {
    return FileKind.of(name).orElseThrow().scan(source());
  }

  /**
   * What `pin --add` does with each occurrence: {@code 3 nginx:1.27}, or {@code 3 skipped: why}.
   */
  List<String> findings() {
    SourceFile source = source();
    return occurrences().stream()
        .map(occurrence -> source.lineAt(occurrence.slot().start()) + " " + describe(occurrence))
        .toList();
  }

  /** The text after `pin --add`, if every tag points to NEW. */
  String pinned() {
    return abbreviated(pinAll(source(), occurrences()));
  }

  public static SourceFile pinAll(SourceFile source, List<Occurrence> occurrences) {
    Map<Span, String> edits = new HashMap<>();
    occurrences.stream()
        .filter(occurrence -> occurrence.editable().isPresent())
        .forEach(occurrence -> edits.putAll(occurrence.edits(null, NEW)));
    return source.with(edits);
  }

  /** Gives each movable tag this text, and each pin, or with {@code add} each place, NEW. */
  static SourceFile moveAll(
      SourceFile source, List<Occurrence> occurrences, String tag, boolean add) {
    Map<Span, String> edits = new HashMap<>();
    for (Occurrence occurrence : occurrences) {
      if (isMovable(occurrence)) {
        boolean pinned = occurrence.editable().isPresent() && (add || !occurrence.isUnpinned());
        edits.putAll(occurrence.edits(tag, pinned ? NEW : null));
      }
    }
    return source.with(edits);
  }

  static boolean isMovable(Occurrence occurrence) {
    return occurrence.tag() != null && occurrence.skipReason() == null;
  }

  static String abbreviated(SourceFile source) {
    return source.text().replace(OLD.toString(), "OLD").replace(NEW.toString(), "NEW");
  }

  private static String describe(Occurrence occurrence) {
    if (occurrence.error() != null) {
      return "fails: " + occurrence.error().kind();
    }
    return occurrence
        .editable()
        .map(image -> image.tagOnly().orElseThrow().familiar())
        .orElseGet(() -> "skipped: " + occurrence.whyNoDigest().replaceFirst(";.*", ""));
  }
}
