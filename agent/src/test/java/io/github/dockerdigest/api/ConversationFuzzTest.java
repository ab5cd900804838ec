package io.github.dockerdigest.api;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.fleet.FleetCache;
import io.github.dockerdigest.fuzz.FuzzTest;
import io.github.dockerdigest.state.Declared;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Requests on the socket, as far as they go without an engine or a registry. */
class ConversationFuzzTest extends FuzzTest {

  @Override
  protected List<byte[]> examples() {
    return Stream.of(
            "{'op':'hello','protocol':1,'environment':{'DOCKER_HOST':'a'}}\n{'op':'status'}",
            "{'op':'facts','deadline_seconds':8}\r\n{'op':'instances'}\n",
            "{'op':'resolve','images':['a:1']}",
            "{'op':'stage','certname':'n','fact':{},'images':[{'image':'a','canaries':'q','quorum':2,'soak':'1h'}]}",
            "{'op':'prefetch','resources':[{'image':'a'}],'catalog':['a']}",
            "{'op':'plan','resource':{'image':'a:1','ensure':'present','containers':['web'],'local_tags':'b','platform':'linux/arm','min_age':'1h','window':'Mon','rollback':false,'username':'ci','password':'planted-secret'}}")
        .map(requests -> requests.replace('\'', '"').getBytes(UTF_8))
        .toList();
  }

  @Override
  protected List<byte[]> invalidExamples() {
    return texts(
        "\0\0\0{\"op\":\"hello\"}\n{\"op\":\"status\"}",
        "{\"op\":\"facts\",\"deadline_seconds\":-1e30}\n{");
  }

  @Override
  protected boolean check(byte[] input) throws IOException {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    new RequestHandler(
            ConversationFuzzTest::noHost, FleetCache.forOneRun(ConversationFuzzTest::noHost), null)
        .serve(new ByteArrayInputStream(input), output);

    List<String> requests = List.of(new String(input, ISO_8859_1).split("(?<=\n)"));
    List<String> replies = output.toString(UTF_8).lines().toList();
    assertThat(replies)
        .as("one reply to each line")
        .hasSize(input.length == 0 ? 0 : requests.size());
    boolean valid = true;
    for (int i = 0; i < replies.size(); i++) {
      JsonNode reply = Json.parse(replies.get(i).getBytes(UTF_8));
      assertThat(reply.has("error") || reply.has("version")).as("%s", reply).isTrue();
      assertThat(Json.text(reply.at("/error/message"))).doesNotStartWith("docker-digest has a bug");
      valid &= checkResource(requests.get(i).getBytes(ISO_8859_1));
      // A valid request fails only once it needs the engine or a registry.
      valid &= !reply.at("/error/code").asText().equals("invalid_request");
    }
    return valid;
  }

  /** A conversation reads a resource only once it has a host. */
  private static boolean checkResource(byte[] request) throws IOException {
    JsonNode json;
    try {
      json = Json.parse(request).path("resource");
    } catch (IOException notJson) {
      return false;
    }
    Optional<Declared> declared = accepted(() -> Resources.read(json).declared());
    if (declared.isPresent()) {
      JsonNode stored = Json.parse(Json.bytes(declared.get()));
      assertThat(Json.bind(stored, Declared.class)).isEqualTo(declared.get());
      assertThat(stored.findValues("password")).isEmpty();
    }
    return declared.isPresent() || json.isMissingNode();
  }

  private static <T> T noHost() {
    throw new AgentException(ErrorKind.ENGINE, "this conversation has no engine and no registry");
  }
}
