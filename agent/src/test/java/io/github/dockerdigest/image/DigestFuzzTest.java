package io.github.dockerdigest.image;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.fuzz.FuzzTest;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

class DigestFuzzTest extends FuzzTest {
  private static final Pattern FORM =
      Pattern.compile("sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128}");

  @Override
  protected List<byte[]> examples() {
    return texts(
        Digest.of("").toString(), "sha512:" + "0f".repeat(64), "sha384:" + "9a".repeat(48));
  }

  @Override
  protected boolean check(byte[] input) {
    String text = text(input);
    Optional<Digest> parsed = accepted(() -> Digest.parse(text));
    assertThat(Digest.tryParse(text)).isEqualTo(parsed);
    // A digest becomes part of URLs and of file names.
    assertThat(parsed.isPresent()).isEqualTo(FORM.matcher(text).matches());
    return checkIfPresent(
        parsed,
        digest -> {
          assertThat(digest).hasToString(text);
          assertThat(digest.matches(input)).isFalse();
        });
  }
}
