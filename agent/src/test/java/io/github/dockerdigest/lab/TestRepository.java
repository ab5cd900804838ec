package io.github.dockerdigest.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/**
 * A repository for one test. The agent and the engine reach it through a proxy, {@link #front},
 * that records their requests and can be scripted. The test's own pushes bypass the proxy.
 */
public final class TestRepository implements AutoCloseable {
  private final String path = Lab.unique("team/app");
  private final LabRegistry registry;
  private final ScriptedServer front;

  public TestRepository(LabRegistry registry) {
    this.registry = registry;
    this.front = ScriptedServer.onLoopback(registry::send);
  }

  public ScriptedServer front() {
    return front;
  }

  /** The name inside the registry. */
  public String path() {
    return path;
  }

  /** The name with its host, and no tag. */
  public String name() {
    return front.host() + "/" + path;
  }

  public String tag(String tag) {
    return name() + ":" + tag;
  }

  public String latest() {
    return tag("latest");
  }

  public String at(Artifact artifact) {
    return name() + "@" + artifact.digest();
  }

  /** An image whose content no other repository has. */
  public TestImage image(String version) {
    return TestImage.version(version).withFile("origin", path);
  }

  /** Pushes to {@code latest}. */
  public <A extends Artifact> A push(A artifact) {
    return push("latest", artifact);
  }

  public <A extends Artifact> A push(String tag, A artifact) {
    artifact.children().forEach(child -> push(child.digest(), child));
    artifact.blobs().forEach(this::upload);
    Blob manifest = artifact.manifest();
    send(request("PUT", "manifests/" + tag).withBody(manifest.mediaType(), manifest.bytes())).ok();
    return artifact;
  }

  /** Simulates stale replicas: only every {@code period}th lookup of latest gets the new digest. */
  public void answerStale(Artifact stale, int period) {
    AtomicInteger lookups = new AtomicInteger();
    front.on(
        request ->
            request.line().endsWith("/manifests/latest") && lookups.incrementAndGet() % period != 0,
        request ->
            front.forward(request.withTarget(request.target().replace("latest", stale.digest()))));
  }

  public void deleteManifest(Artifact artifact) {
    send(request("DELETE", "manifests/" + artifact.digest())).ok();
  }

  public void deleteBlob(Blob blob) {
    send(request("DELETE", "blobs/" + blob.digest())).ok();
  }

  /** Changes one digit of a digest inside a stored document, so that it still parses. */
  public void corrupt(Blob document) {
    byte[] bytes = document.bytes().clone();
    int digit = new String(bytes, UTF_8).indexOf("sha256:") + "sha256:".length();
    bytes[digit] = (byte) (bytes[digit] == '0' ? '1' : '0');
    Unchecked.run(() -> Files.write(registry.storage(document), bytes));
  }

  /** The agent's requests during an action, shortened: {@code HEAD manifests/latest}. */
  public List<String> agentRequestsDuring(Runnable action) {
    return linesDuring(action, WireRequest::fromAgent);
  }

  /** The engine's requests during an action. There are none unless it pulled. */
  public List<String> engineRequestsDuring(Runnable action) {
    return linesDuring(action, request -> !request.fromAgent());
  }

  public List<String> requestsDuring(Runnable action) {
    return linesDuring(action, request -> true);
  }

  /** Closes the proxy, which looks like an outage of the registry. */
  @Override
  public void close() {
    front.close();
  }

  private List<String> linesDuring(Runnable action, Predicate<WireRequest> wanted) {
    return front.requestsDuring(action).stream()
        .filter(wanted)
        .map(request -> request.line().replace("/v2/" + path + "/", ""))
        .toList();
  }

  private void upload(Blob blob) {
    if (send(request("HEAD", "blobs/" + blob.digest())).status() == 200) {
      return;
    }
    URI upload = URI.create(send(request("POST", "blobs/uploads/")).ok().headers().get("location"));
    String target = upload.getRawPath() + "?" + upload.getRawQuery() + "&digest=" + blob.digest();
    send(WireRequest.of("PUT", target).withBody("application/octet-stream", blob.bytes())).ok();
  }

  private WireRequest request(String method, String rest) {
    return WireRequest.of(method, "/v2/" + path + "/" + rest);
  }

  private WireResponse send(WireRequest request) {
    return Unchecked.get(() -> registry.send(request));
  }
}
