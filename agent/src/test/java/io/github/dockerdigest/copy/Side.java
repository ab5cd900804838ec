package io.github.dockerdigest.copy;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.MediaTypes;
import io.github.dockerdigest.lab.Artifact;
import io.github.dockerdigest.lab.Blob;
import io.github.dockerdigest.lab.LabRegistry;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestRepository;
import io.github.dockerdigest.lab.Unchecked;
import io.github.dockerdigest.lab.WireRequest;
import io.github.dockerdigest.lab.WireResponse;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * A repository in a real registry that requires a login. The agent connects through {@link #front};
 * the test uses a second port without a login.
 */
final class Side implements AutoCloseable {
  /** One registry on its two ports. It lasts as long as the JVM. */
  record Site(Credentials login, LabRegistry open, LabRegistry locked) {
    static final Site SOURCE = start("reader", "source-secret");
    static final Site TARGET = start("writer", "target-secret");

    private static Site start(String user, String password) {
      LabRegistry open = LabRegistry.start(Map.of());
      return new Site(
          Credentials.basic(user, password),
          open,
          open.alsoServedWith(LabRegistry.basicAuth(user, password)));
    }
  }

  final Site site;
  final TestRepository content;
  final ScriptedServer front;

  Side(Site site) {
    this.site = site;
    this.content = new TestRepository(site.open());
    this.front = ScriptedServer.onLoopback(site.locked()::send);
  }

  String tag(String tag) {
    return front.host() + "/" + content.path() + ":" + tag;
  }

  /** The same tag on the port that needs no login. */
  String openTag(String tag) {
    return site.open().host() + "/" + content.path() + ":" + tag;
  }

  WireResponse get(String path) {
    WireRequest request = WireRequest.of("GET", "/v2/" + content.path() + "/" + path);
    return Unchecked.get(
        () ->
            site.open().send(request.withHeader("accept", String.join(",", MediaTypes.MANIFESTS))));
  }

  /** Null if there is no such tag. */
  String digestOf(String tag) {
    return get("manifests/" + tag).headers().get("docker-content-digest");
  }

  boolean has(Blob blob) {
    return Arrays.equals(get("blobs/" + blob.digest()).body(), blob.bytes());
  }

  void assertWhole(String name, Artifact artifact) {
    assertThat(get("manifests/" + name).ok().body())
        .as(name)
        .isEqualTo(artifact.manifest().bytes());
    assertThat(artifact.blobs()).allMatch(this::has);
    artifact.children().forEach(child -> assertWhole(child.digest(), child));
  }

  /** The digests of the blobs that were uploaded during an action. */
  List<String> uploadsDuring(Runnable action) {
    return front.requestsDuring(action).stream()
        .filter(request -> request.line().matches("PUT .*/blobs/.*"))
        .map(request -> Digest.of(request.body()).toString())
        .toList();
  }

  @Override
  public void close() {
    content.close();
    front.close();
  }
}
