package io.github.dockerdigest.image;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.fuzz.FuzzTest;
import java.util.List;
import java.util.Optional;

class ReferenceFuzzTest extends FuzzTest {

  @Override
  protected List<byte[]> examples() {
    return texts(
        "nginx",
        "library/" + "0a".repeat(32),
        "docker.io/library/nginx:1.27",
        "[::1]:5000/a__b/c-d:V1@" + Digest.of(""));
  }

  @Override
  protected List<byte[]> invalidExamples() {
    return texts("https://hub.docker.com/r/a/b/tags", "'Team/App:1'", "user:secret@r.example/app");
  }

  @Override
  protected boolean check(byte[] input) {
    String text = text(input);
    Optional<Reference> parsed = accepted(() -> Reference.parse(text));
    assertThat(Reference.tryParse(text)).isEqualTo(parsed);
    return checkIfPresent(
        parsed,
        image -> {
          assertThat(Reference.tryParse(image.toString())).contains(image);
          assertThat(Reference.tryParse(image.familiar())).contains(image);
          assertThat(Reference.tryParse(image.repository().familiar()).map(Reference::repository))
              .contains(image.repository());
        });
  }
}
