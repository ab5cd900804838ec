package io.github.dockerdigest.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.fuzz.FuzzTest;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The lines are two headers, the query and the body. */
class WebhookFuzzTest extends FuzzTest {
  private static final Reference FOLLOWED = Reference.parse("a.example/team/app");

  @Override
  protected List<byte[]> examples() {
    return Stream.of(
            "Bearer a\n\n"
                + "secret=a%2B&b\n"
                + "{'events':[{'action':'push','target':{'repository':'team/app','tag':'1'}}]}",
            "Basic YTpi\n"
                + "sha256=00\n\n"
                + "{'type':'PUSH_ARTIFACT','event_data':{'repository':{'repo_full_name':'team/app'}}}",
            "\n\n\n"
                + "{'package':{'namespace':'team','name':'app'},'repository':{'repo_name':'team/app'}}")
        .map(request -> request.replace('\'', '"').getBytes(UTF_8))
        .toList();
  }

  @Override
  protected boolean check(byte[] input) {
    List<String> request = lines(input, 4);
    Map<String, String> headers =
        Map.of("Authorization", request.get(0), "X-Hub-Signature-256", request.get(1));
    String query = request.get(2);
    byte[] body = request.get(3).getBytes(UTF_8);
    // No input holds its own hash.
    String secret = Digest.of(input).hex();

    assertThat(WebhookAuth.accepts(secret, headers::get, query, body)).isFalse();
    assertThat(WebhookAuth.accepts(secret, headers::get, "secret=" + secret + "&" + query, body))
        .isTrue();
    var asksFor = PushEvent.imageFilter(body);
    if (asksFor.test(Reference.parse("a.example/" + secret))) {
      assertThat(asksFor.test(FOLLOWED))
          .as("what it does not name, it asks for only with all the rest")
          .isTrue();
      return false;
    }
    return asksFor.test(FOLLOWED);
  }
}
