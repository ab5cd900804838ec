package io.github.dockerdigest.registry;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.MediaTypes;
import io.github.dockerdigest.lab.Artifact;
import io.github.dockerdigest.lab.Blob;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.LabTest;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestRepository;
import io.github.dockerdigest.lab.WireResponse;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Every way in which a registry can misbehave, all in one run with a small heap. */
class FaultyRegistryIT extends LabTest {
  private static final String TAG = "(HEAD|GET) .*/manifests/latest";
  private static final String OK = "HTTP/1.1 200 OK\r\nConnection: close\r\n";

  /** The kind of error for each image, and a part of its message. */
  private final Map<String, List<String>> expected = new LinkedHashMap<>();

  @Test
  void eachErrorHasItsOwnKindAndDoesNotAffectTheOtherImages() {
    stalls();
    brokenResponses();
    endlessResponses();
    app.push(app.image("1"));
    List<String> command =
        new ArrayList<>(List.of("check", "--json", "--timeout", "8s", app.latest()));
    command.addAll(expected.keySet());

    Ran ran = agent.start(List.of("-Xmx64m"), command.toArray(String[]::new)).finish().exits(1);

    assertThat(ran.images().get(0).path("remote_digest").asText())
        .isEqualTo(app.image("1").digest());
    assertThat(ran.images().stream().skip(1))
        .hasSize(expected.size())
        .allSatisfy(
            image -> {
              List<String> error = expected.get(image.path("image").asText());
              assertThat(image.at("/error/message").asText()).contains(error.get(1));
              assertThat(image.at("/error/kind").asText()).isEqualTo(error.get(0));
            });
  }

  private void stalls() {
    String late = "did not answer within";
    expect(
        closeLater(new RawServer(client -> Thread.sleep(60_000))).host() + "/handshake:latest",
        "timeout",
        late);
    expect(scripted(TAG, ScriptedServer::stall), "timeout", late);
    expect(scripted("GET .*/manifests/sha256.*", ScriptedServer::stall), "timeout", late);
    expect(scripted("GET .*/blobs/.*", ScriptedServer::stall), "timeout", late);
    String service = closeLater(ScriptedServer.onLoopback(ScriptedServer::stall)).host();
    expect(
        scripted(
            TAG,
            request ->
                WireResponse.of(401)
                    .withHeader("WWW-Authenticate", "Bearer realm=\"http://" + service + "\"")),
        "timeout",
        service + " " + late);
    expect(
        onGet(
                client -> {
                  RawServer.write(client, OK + "\r\n");
                  while (true) {
                    RawServer.write(client, " ");
                    Thread.sleep(100);
                  }
                })
            + "/trickle:latest",
        "timeout",
        late);
  }

  private void brokenResponses() {
    expect(
        onGet(client -> client.setSoLinger(true, 0)) + "/reset:latest", "unreachable", "was lost");
    expect(
        onGet(client -> RawServer.write(client, OK + "Content-Length: 500\r\n\r\n{"))
            + "/cut:latest",
        "bad_response",
        "broke off");
    expect(
        onGet(client -> RawServer.write(client, "SSH-2.0-OpenSSH\r\n")) + "/ssh:latest",
        "bad_response",
        "valid HTTP");
    expect(
        scripted(
            TAG,
            request ->
                WireResponse.of(200)
                    .withHeader("Content-Type", "text/html")
                    .withBody(request.method().equals("GET") ? "<html>Log in</html>" : "")),
        "bad_response",
        "web page");
    expect(
        scripted(TAG, request -> WireResponse.of(302).withHeader("Location", request.target())),
        "bad_response",
        "redirected more than");
    expect(nestedIndexes(), "bad_response", "nest");
  }

  /** More concurrent responses than would fit in the heap. */
  private void endlessResponses() {
    String host =
        onGet(
            client -> {
              RawServer.write(client, OK + "\r\n");
              while (true) {
                client.getOutputStream().write(new byte[1 << 16]);
              }
            });
    IntStream.range(0, 16)
        .forEach(tag -> expect(host + "/endless:" + tag, "bad_response", "limit of 4 MiB"));
  }

  private String nestedIndexes() {
    TestRepository repository = repository();
    Blob inner = repository.push(repository.image("1")).manifest();
    for (int depth = 0; depth < 20; depth++) {
      Blob index =
          new Blob(
              MediaTypes.OCI_INDEX,
              Json.bytes(
                  Lab.json(
                      "{'schemaVersion':2,'manifests':[{'mediaType':'%s','digest':'%s','size':%d}]}",
                      inner.mediaType(), inner.digest(), inner.bytes().length)));
      repository.push((Artifact) () -> index);
      inner = index;
    }
    return repository.latest();
  }

  /** A real image, with one kind of request answered by {@code handler}. */
  private String scripted(String requests, ScriptedServer.Handler handler) {
    TestRepository repository = repository();
    repository.push(repository.image("1"));
    repository.front().on(requests, handler);
    return repository.latest();
  }

  /** A host whose HEAD response has no digest, so that the agent sends the GET that fails. */
  private String onGet(RawServer.Handler handler) {
    return closeLater(
            new RawServer(
                client -> {
                  if (RawServer.head(client).startsWith("GET")) {
                    handler.serve(client);
                  } else {
                    RawServer.write(client, OK + "\r\n");
                  }
                }))
        .host();
  }

  private void expect(String image, String kind, String words) {
    expected.put(image, List.of(kind, words));
  }
}
