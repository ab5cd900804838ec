package io.github.dockerdigest.api;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.fleet.FleetCache;
import io.github.dockerdigest.fuzz.FuzzTest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.puppet.Resource;
import io.github.dockerdigest.reconcile.Reconciler;
import io.github.dockerdigest.resolve.DigestCache;
import io.github.dockerdigest.resolve.Resolver;
import io.github.dockerdigest.settings.Settings;
import io.github.dockerdigest.spec.UpdatePolicy;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Requests on the socket, as far as they go without an engine or a registry. */
class RequestFuzzTest extends FuzzTest {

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
            new NoComponents(),
            FleetCache.forOneRun(RequestFuzzTest::noHost),
            null,
            RequestFuzzTest::noHost)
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

  /** The handler reads a resource only after it has the settings. */
  private static boolean checkResource(byte[] request) throws IOException {
    JsonNode json;
    try {
      json = Json.parse(request).path("resource");
    } catch (IOException notJson) {
      return false;
    }
    Optional<Resource> resource = accepted(() -> Resources.read(json));
    resource
        .map(each -> each.attributes().policy())
        .ifPresent(policy -> assertThat(UpdatePolicy.parse(policy.values())).isEqualTo(policy));
    return resource.isPresent() || json.isMissingNode();
  }

  private static <T> T noHost() {
    throw new AgentException(
        ErrorCode.ENGINE_UNREACHABLE, "this test has no engine and no registry");
  }

  private static final class NoComponents implements Components {
    @Override
    public Settings settings() {
      return noHost();
    }

    @Override
    public Environment environment() {
      return noHost();
    }

    @Override
    public Resolver resolver(Settings settings, DigestCache digests) {
      return noHost();
    }

    @Override
    public Reconciler reconciler(
        Settings settings, Resolver resolver, Map<Reference, Credentials> logins) {
      return noHost();
    }
  }
}
