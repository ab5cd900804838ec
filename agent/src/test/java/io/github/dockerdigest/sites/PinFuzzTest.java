package io.github.dockerdigest.sites;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.fuzz.FuzzTest;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** In a file of any content, only digests change, and a second run changes nothing. */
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
  protected final void check(byte[] input) {
    Source.decode(input)
        .ifPresent(
            source -> {
              assertThat(Arrays.equals(source.bytes(), input))
                  .as("the same bytes come back")
                  .isTrue();
              List<Site> sites = followed(source);
              Source pinned = Sample.pinAll(source, sites);
              assertThat(withoutDigests(pinned.text())).isEqualTo(withoutDigests(source.text()));
              if (!sites.isEmpty()) {
                assertThat(followed(pinned).stream().map(Site::image).toList())
                    .as("the same images, all pinned, in%n%s", pinned.text())
                    .isEqualTo(
                        sites.stream().map(site -> site.image().pinnedTo(Sample.NEW)).toList());
                checkMeaning(source.text(), pinned.text());
              }
            });
  }

  /** Where another parser can tell what the file means. */
  void checkMeaning(String before, String after) {}

  static String withoutDigests(String text) {
    return DIGEST.matcher(text).replaceAll("").replace("@", "").replace(":latest", "");
  }

  private List<Site> followed(Source source) {
    return kind.sitesIn(source).stream().filter(site -> site.followed().isPresent()).toList();
  }
}
