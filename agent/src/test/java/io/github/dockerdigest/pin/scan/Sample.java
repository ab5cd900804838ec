package io.github.dockerdigest.pin.scan;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.dockerdigest.image.Digest;
import java.util.List;
import java.util.stream.Collectors;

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
    return pinAll(source(), occurrences())
        .text()
        .replace(OLD.toString(), "OLD")
        .replace(NEW.toString(), "NEW");
  }

  public static SourceFile pinAll(SourceFile source, List<Occurrence> occurrences) {
    return source.with(
        occurrences.stream()
            .filter(occurrence -> occurrence.editable().isPresent())
            .collect(Collectors.toMap(occurrence -> occurrence, occurrence -> NEW)));
  }

  private static String describe(Occurrence occurrence) {
    if (occurrence.error() != null) {
      return "fails: " + occurrence.error().kind();
    }
    return occurrence
        .editable()
        .map(image -> image.tagOnly().orElseThrow().familiar())
        .orElseGet(() -> "skipped: " + occurrence.skipReason().replaceFirst(";.*", ""));
  }
}
