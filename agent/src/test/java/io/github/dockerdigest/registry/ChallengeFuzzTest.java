package io.github.dockerdigest.registry;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.fuzz.FuzzTest;
import java.util.List;

class ChallengeFuzzTest extends FuzzTest {

  @Override
  protected List<byte[]> examples() {
    return texts(
        "Bearer realm=\"https://a.example/token\",service=\"a\",scope=\"repository:a:pull,push\"",
        "Negotiate abc==\nBasic realm=\"a \\\"b\\\"\", bearer realm = x");
  }

  @Override
  protected boolean check(byte[] input) {
    List<String> headers = lines(input, 2);
    boolean parsed =
        checkIfPresent(
            Challenge.best(headers),
            challenge ->
                assertThat(text(input))
                    .containsIgnoringCase(challenge.bearer() ? "realm" : "basic"));

    String realm = headers.get(0);
    String service = headers.get(1);
    String written = "Bearer realm=" + quoted(realm) + ",service=" + quoted(service);
    assertThat(Challenge.best(List.of("Basic realm=" + quoted(service), written)))
        .contains(new Challenge(true, realm, service));
    return parsed;
  }

  private static String quoted(String value) {
    return '"' + value.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }
}
