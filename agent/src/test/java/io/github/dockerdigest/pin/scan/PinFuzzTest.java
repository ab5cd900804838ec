package io.github.dockerdigest.pin.scan;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.fuzz.FuzzTest;
import io.github.dockerdigest.image.Reference;
import java.util.List;
import java.util.regex.Pattern;

/**
 * In a file of any content, only digests and tags change, and a second run finds the same images.
 */
abstract class PinFuzzTest extends FuzzTest {
  private static final Pattern DIGEST =
      Pattern.compile("sha(?:256:[0-9a-f]{64}|384:[0-9a-f]{96}|512:[0-9a-f]{128})");

  private final FileKind kind;
  private final List<String> examples;

  PinFuzzTest(FileKind kind, String... examples) {
    this.kind = kind;
    this.examples = List.of(examples);
  }

  @Override
  protected final List<byte[]> examples() {
    return examples.stream().map(text -> new Sample("", text).source().bytes()).toList();
  }

  @Override
  protected final boolean check(byte[] input) {
    SourceFile source = SourceFile.decode(input).orElse(null);
    if (source == null) {
      return false;
    }
    List<Occurrence> occurrences = editable(source);
    SourceFile pinned = Sample.pinAll(source, occurrences);
    assertThat(withoutDigests(new String(pinned.bytes(), ISO_8859_1).replace("\0", "")))
        .as("no other byte changes")
        .isEqualTo(withoutDigests(new String(input, ISO_8859_1).replace("\0", "")));
    checkMovedTags(source);
    if (occurrences.isEmpty()) {
      return false;
    }
    assertThat(editable(pinned).stream().map(Occurrence::image).toList())
        .as("the same images, all pinned, in%n%s", pinned.text())
        .isEqualTo(
            occurrences.stream()
                .map(occurrence -> occurrence.image().pinnedTo(Sample.NEW))
                .toList());
    checkMeaning(source.text(), pinned.text());
    return true;
  }

  /** The new tag is one that YAML would read as a number. */
  private void checkMovedTags(SourceFile source) {
    List<Occurrence> before = scan(source).stream().filter(Sample::isMovable).toList();
    if (before.stream()
        .anyMatch(each -> each.image().repository().familiar().matches("[0-9:./-]+"))) {
      return; // Without any letter, the result would be taken for a ratio or a port.
    }
    SourceFile moved = Sample.moveAll(source, before, "77.70", false);
    assertThat(moved.lineCount()).isEqualTo(source.lineCount());
    assertThat(scan(moved).stream().filter(Sample::isMovable).map(Occurrence::image).toList())
        .as("the same images with the new tag, in%n%s", moved.text())
        .isEqualTo(
            before.stream()
                .map(
                    each ->
                        new Reference(
                            each.image().repository(),
                            "77.70",
                            each.isUnpinned() ? null : Sample.NEW))
                .toList());
  }

  List<Occurrence> scan(SourceFile source) {
    return kind.scan(source);
  }

  /** Overridden if an independent parser can confirm that the meaning is unchanged. */
  void checkMeaning(String before, String after) {}

  static String withoutDigests(String text) {
    return DIGEST.matcher(text).replaceAll("").replace("@", "").replace(":latest", "");
  }

  private List<Occurrence> editable(SourceFile source) {
    return scan(source).stream().filter(occurrence -> occurrence.editable().isPresent()).toList();
  }
}
