package io.github.dockerdigest.copy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.LabTest;
import io.github.dockerdigest.lab.Ran;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;

/** Two registries with different logins, both of which the agent has. */
abstract class CopyLabTest extends LabTest {
  Side source = closeLater(new Side(Side.Site.SOURCE));
  Side target = closeLater(new Side(Side.Site.TARGET));

  String sourceTag = "latest";

  @BeforeEach
  final void logIn() {
    agent.dockerConfig(
        Lab.json(
            "{'auths':{'%s':{'auth':'%s'},'%s':{'auth':'%s'}}}",
            source.front.host(),
            source.site.login().encoded(),
            target.front.host(),
            target.site.login().encoded()));
  }

  /** Copies {@link #sourceTag} to {@code success}. */
  Ran copy(String... options) {
    return agent.json(
        Stream.concat(
                Stream.of(
                    "copy", source.tag(sourceTag), target.tag("success"), "--detailed-exitcodes"),
                Stream.of(options))
            .toArray(String[]::new));
  }

  static void assertFails(Ran ran, String kind, String... words) {
    JsonNode error = ran.exits(4).image().path("error");
    assertThat(error.path("kind").asText()).as("%s", error).isEqualTo(kind);
    assertThat(error.path("message").asText()).contains(words);
  }

  /** The authenticated requests during an action. */
  static List<String> requestsDuring(Side side, Runnable action) {
    return side.front.requestsDuring(action).stream()
        .filter(request -> request.headers().containsKey("authorization"))
        .map(request -> request.line().replace("/v2/" + side.content.path() + "/", ""))
        .toList();
  }
}
