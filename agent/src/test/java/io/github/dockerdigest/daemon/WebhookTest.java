package io.github.dockerdigest.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.image.Reference;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WebhookTest {
  private static final List<Reference> FOLLOWED =
      Stream.of("r.example/team/app", "r.example/team/other").map(Reference::parse).toList();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          distribution  | 1 | {'events':[{'action':'push','target':{'repository':'team/app','tag':'1'}}]}
          its blob      | 0 | {'events':[{'action':'push','target':{'repository':'team/app'}}]}
          its pull      | 0 | {'events':[{'action':'pull','target':{'repository':'team/app','tag':'1'}}]}
          Docker Hub    | 1 | {'push_data':{'tag':'1'},'repository':{'repo_name':'team/app'}}
          Harbor        | 1 | {'type':'PUSH_ARTIFACT','event_data':{'repository':{'repo_full_name':'team/app'}}}
          Harbor's pull | 0 | {'type':'PULL_ARTIFACT','event_data':{'repository':{'repo_full_name':'team/app'}}}
          GitHub        | 1 | {'action':'published','package':{'namespace':'Team','name':'app'},'repository':{'name':'x'}}
          GitHub's old  | 1 | {'registry_package':{'namespace':'team','name':'app'}}
          Quay          | 1 | {'repository':'team/app','updated_tags':['1']}
          not followed  | 0 | {'repository':'evil/app','docker_url':'evil.example/team/app'}
          anything else | 2 | [not JSON
          """)
  void anEventOnlySelectsAmongTheFollowedImages(String sender, int count, String body) {
    assertThat(
            FOLLOWED.stream()
                .filter(PushEvent.imageFilter(body.replace('\'', '"').getBytes(UTF_8))))
        .as(sender)
        .isEqualTo(FOLLOWED.subList(0, count));
  }

  @ParameterizedTest
  @CsvSource({
    "true, Authorization, Bearer key+1, ''",
    "true, Authorization, key+1, ''",
    "true, Authorization, Basic YW55OmtleSsx, ''",
    "true, None, '', a=b&secret=key+1",
    "true, None, '', secret=key%2B1",
    "true, X-Hub-Signature-256,"
        + " sha256=54346c0cfb758e65a335d3f1f3029c09b7cc1eb20874da8323e08147ab2dc788, ''",
    "false, X-Hub-Signature-256, sha256=00, ''",
    "false, Authorization, Bearer key, secret=%zz",
    "false, None, '', secret=guess&secret=key+1",
    "false, None, '', ''"
  })
  void theSecretIsAcceptedInAHeaderTheQueryOrASignature(
      boolean accepted, String name, String value, String query) {
    Function<String, String> header = asked -> asked.equals(name) ? value : "";

    assertThat(WebhookAuth.accepts("key+1", header, query, "{}".getBytes(UTF_8)))
        .isEqualTo(accepted);
  }
}
