package io.github.dockerdigest.image;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Json;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImageTreeTest {
  private final Map<Digest, byte[]> documents = new HashMap<>();
  private final ImageTree tree =
      new ImageTree(documents::get, blob -> documents.get(blob.digest()));

  @ParameterizedTest
  @CsvSource({
    "linux/x86_64, linux/386 linux/amd64 linux/amd64/v3, linux/amd64",
    "linux/amd64/v4, linux/amd64 linux/amd64/v3, linux/amd64/v3",
    "linux/amd64, linux/arm64 linux/386, linux/386",
    "linux/aarch64, linux/arm/v7 linux/arm64/v8, linux/arm64",
    "linux/arm64, linux/arm/v6 linux/arm/v7, linux/arm/v7",
    "linux/armel, linux/arm/v7 linux/arm/v5, linux/arm/v5",
    "linux/s390x, unknown/unknown windows/s390x linux/s390x, linux/s390x"
  })
  void choosesThePlatformThatAnEngineWould(String host, String offered, String chosen) {
    Digest index = index(offered.split(" "));

    assertThat(tree.select(index, Platform.parse(host)).platform()).hasToString(chosen);
  }

  @Test
  void listsTheAvailablePlatformsIfNoneCanRun() {
    Digest index = index("linux/arm64", "linux/amd64/v3", "unknown/unknown");

    assertThatThrownBy(() -> tree.select(index, Platform.parse("linux/amd64")))
        .hasMessageContaining("no image for linux/amd64, only for linux/arm64, linux/amd64/v3;");
  }

  @Test
  void refusesALoneManifestOfAnotherPlatform() {
    Digest manifest = manifest(Platform.parse("linux/arm64"));

    assertThatThrownBy(() -> tree.select(manifest, Platform.parse("linux/amd64")))
        .isInstanceOfSatisfying(
            AgentException.class,
            failure -> assertThat(failure.kind()).isEqualTo(ErrorKind.NO_PLATFORM));
  }

  @Test
  void followsNestedIndexesToALimit() {
    Platform host = Platform.parse("linux/amd64");
    Digest deepest = nest(nest(index("linux/amd64")));

    assertThat(tree.select(deepest, host).path()).hasSize(4);
    assertThatThrownBy(() -> tree.select(nest(deepest), host))
        .hasMessageContaining("nested deeper");
    assertThatThrownBy(() -> tree.all(nest(deepest))).hasMessageContaining("nested deeper");
  }

  private Digest nest(Digest inner) {
    ObjectNode index = Json.object();
    index.putArray("manifests").add(entry(MediaTypes.OCI_INDEX, inner));
    return store(index);
  }

  private Digest index(String... platforms) {
    ObjectNode index = Json.object();
    ArrayNode entries = index.putArray("manifests");
    for (String name : platforms) {
      Platform platform = Platform.parse(name);
      entries.add(
          entry(MediaTypes.OCI_MANIFEST, manifest(platform)).set("platform", fields(platform)));
    }
    return store(index);
  }

  private Digest manifest(Platform platform) {
    Digest config = store(fields(platform).set("rootfs", Json.object()));
    return store(Json.object().set("config", entry("config", config)));
  }

  private static ObjectNode fields(Platform platform) {
    return Json.object()
        .put("os", platform.os())
        .put("architecture", platform.architecture())
        .put("variant", platform.variant());
  }

  private static ObjectNode entry(String mediaType, Digest digest) {
    return Json.object().put("mediaType", mediaType).put("digest", digest.toString());
  }

  private Digest store(JsonNode document) {
    byte[] bytes = Json.bytes(document);
    documents.put(Digest.of(bytes), bytes);
    return Digest.of(bytes);
  }
}
