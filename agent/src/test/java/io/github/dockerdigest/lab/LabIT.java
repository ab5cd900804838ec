package io.github.dockerdigest.lab;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import java.util.List;

/** Checks the lab's own test images and request records, which the other tests rely on. */
class LabIT extends LabTest {
  @OnBothStores
  void theEngineRunsAnImageFromTheRegistry() {
    TestIndex index =
        app.push(TestIndex.of(app.image("1"), app.image("2").foreign()).attested("a"));

    List<String> pull = app.engineRequestsDuring(() -> engine.run("web", app.latest()));

    assertThat(pull).contains("GET blobs/" + app.image("1").topLayer().digest());
    assertThat(engine.versionServedBy("web")).isEqualTo("1");
    assertThat(Json.strings(engine.image(app.latest()).path("RepoDigests")))
        .contains(app.at(index));
  }

  @OnBothStores
  void onlyTheContainerdStoreGivesRecompressedLayersANewId() {
    TestImage image = app.push(app.image("1").withDockerMediaTypes());
    engine.docker("pull", app.latest());
    JsonNode before = engine.image(app.latest());

    assertThat(app.push(image.recompressed()).digest()).isNotEqualTo(image.digest());
    engine.docker("pull", app.latest());

    JsonNode after = engine.image(app.latest());
    assertThat(Json.strings(after.path("RepoDigests"))).contains(app.at(image.recompressed()));
    assertThat(after.path("Id").equals(before.path("Id")))
        .isEqualTo(engine.store() == ImageStore.CLASSIC);
  }
}
