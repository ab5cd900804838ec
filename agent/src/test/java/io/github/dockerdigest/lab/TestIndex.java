package io.github.dockerdigest.lab;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.MediaTypes;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** An index of images and attestations, with the media types of its first image. */
public record TestIndex(List<TestImage> images, List<String> attestations) implements Artifact {
  public static TestIndex of(TestImage... images) {
    return new TestIndex(List.of(images), List.of());
  }

  /** With one attestation of the first image, as BuildKit adds on every build. */
  public TestIndex attested(String build) {
    return new TestIndex(images, List.of(build));
  }

  @Override
  public List<Artifact> children() {
    return Stream.<Artifact>concat(images.stream(), attestations.stream().map(Attestation::new))
        .toList();
  }

  @Override
  public Blob manifest() {
    String mediaType = images.get(0).oci() ? MediaTypes.OCI_INDEX : MediaTypes.DOCKER_LIST;
    ObjectNode index = Json.object().put("schemaVersion", 2).put("mediaType", mediaType);
    ArrayNode entries = index.putArray("manifests");
    for (TestImage image : images) {
      entries.add(image.manifest().descriptor().<ObjectNode>set("platform", image.platformJson()));
    }
    for (String build : attestations) {
      ObjectNode entry = new Attestation(build).manifest().descriptor();
      entry.putObject("platform").put("architecture", "unknown").put("os", "unknown");
      entry
          .putObject("annotations")
          .put("vnd.docker.reference.digest", images.get(0).digest())
          .put("vnd.docker.reference.type", "attestation-manifest");
      entries.add(entry);
    }
    return new Blob(mediaType, Json.bytes(index));
  }

  private record Attestation(String build) implements Artifact {
    @Override
    public List<Blob> blobs() {
      Blob statement = new Blob("application/vnd.in-toto+json", Json.bytes(Map.of("build", build)));
      JsonNode config =
          Lab.json(
              "{'architecture':'unknown','os':'unknown','rootfs':{'type':'layers','diff_ids':['%s']}}",
              statement.digest());
      return List.of(
          new Blob("application/vnd.oci.image.config.v1+json", Json.bytes(config)), statement);
    }

    @Override
    public Blob manifest() {
      return TestImage.manifest(MediaTypes.OCI_MANIFEST, blobs());
    }
  }
}
