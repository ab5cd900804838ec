package io.github.dockerdigest.workload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.ApiVersion;
import io.github.dockerdigest.engine.Inspection;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Cases that the lab's engines cannot produce: other API versions, and rare forms of a command. */
class CreateRequestTest {
  private static final String ID = "0123456789ab".repeat(5) + "cdef";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          # the container                       | its image                         | what is sent
          {'Entrypoint':['e'],'Cmd':['c']}      | {'Entrypoint':['e'],'Cmd':['c']}  | {}
          {'Entrypoint':['e'],'Cmd':['mine']}   | {'Entrypoint':['e'],'Cmd':['c']}  | {'Cmd':['mine']}
          {'Entrypoint':['mine'],'Cmd':['c']}   | {'Entrypoint':['e'],'Cmd':['c']}  | {'Entrypoint':['mine'],'Cmd':['c']}
          {'Entrypoint':['e']}                  | {'Entrypoint':['e'],'Cmd':['c']}  | {'Entrypoint':['e']}
          {'Entrypoint':null,'Cmd':['c']}       | {'Entrypoint':['e'],'Cmd':['c']}  | {'Entrypoint':[''],'Cmd':['c']}
          {'Healthcheck':{'Test':['a'],'Retries':9}} | {'Healthcheck':{'Test':['a'],'Retries':3}} | {'Healthcheck':{'Retries':9}}
          {'Healthcheck':{'Test':['NONE']}}     | {'Healthcheck':{'Test':['a']}}    | {'Healthcheck':{'Test':['NONE']}}
          {'StopSignal':'SIGQUIT','User':'me'}  | {'StopSignal':'SIGQUIT'}          | {'User':'me'}
          """)
  void sendsOnlyWhatTheUserSet(String container, String image, String sent) throws IOException {
    ObjectNode config = json(container);

    ImageDefaults.subtract(config, json(image), List.of());

    assertThat(config.<JsonNode>without("Env")).isEqualTo(json(sent));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # the container's variables | the image's         | those that are sent
          A=1 B=2                     | A=1 B=2             |
          B=2 A=1                     | A=1 B=2             | B=2
          X=1 B=2 A=1 C=3             | A=1 B=2 C=3         | X=1 B=2
          B=9 A=1                     | A=1 B=2             | B=9
          A=1 D=/data/pg              | A=1 D=/data/pg      | D=/data/pg
          D=/data/../etc              | D=/data/../etc      |
          D=/database                 | D=/database         |
          P=/data/bin:/bin            | P=/data/bin:/bin    |
          D=/tmp/x                    | D=/tmp/x            |
          """)
  void findsTheUsersVariablesByTheirOrderAndKeepsPathsOnMounts(
      String container, String image, String sent) {
    ObjectNode config = Json.tree(Map.of("Env", container.split(" ")));
    List<Mount> mounts =
        List.of(
            new Mount("volume", "v", "/data/", "local", true),
            new Mount("tmpfs", "", "/tmp", "", true));

    ImageDefaults.subtract(config, Json.tree(Map.of("Env", image.split(" "))), mounts);

    assertThat(String.join(" ", Json.strings(config.path("Env"))))
        .isEqualTo(requireNonNullElse(sent, ""));
  }

  @ParameterizedTest
  @CsvSource({ // minor version, Config.MacAddress, the endpoint's, sent in Config, sent in the
    // endpoint
    "41, 12:00:00:00:00:01, 12:00:00:00:00:01, 12:00:00:00:00:01, ''",
    "41, '', 02:42:0a:00:00:02, '', ''",
    "44, 12:00:00:00:00:01, 12:00:00:00:00:01, '', 12:00:00:00:00:01",
    "51, '', 36:00:00:00:00:09, '', ''",
    "52, 12:00:00:00:00:01, '', '', 12:00:00:00:00:01",
    "52, '', 02:42:0a:00:00:02, '', ''"
  })
  void sendsAConfiguredMacInTheFieldOfTheApiVersion(
      int minor, String configured, String live, String inConfig, String inEndpoint)
      throws IOException {
    ObjectNode inspect =
        json(
            """
            {'Id':'%s','Config':{'MacAddress':'%s'},'HostConfig':{'NetworkMode':'net'},
             'NetworkSettings':{'Networks':{'net':{'IPAddress':'10.0.0.2','MacAddress':'%s'}}}}\
            """
                .formatted(ID, configured, live));

    ObjectNode request =
        CreateRequest.request(
            new Inspection(inspect),
            new CreateRequest.Context(Json.object(), configured, new ApiVersion(1, minor), "host"));

    assertThat(Json.text(request.path("MacAddress"))).isEqualTo(inConfig);
    assertThat(Json.text(request.at("/NetworkingConfig/EndpointsConfig/net/MacAddress")))
        .isEqualTo(inEndpoint);
  }

  private static ObjectNode json(String text) throws IOException {
    return (ObjectNode) Json.parse(text.replace('\'', '"').getBytes(UTF_8));
  }
}
