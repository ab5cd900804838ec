package io.github.dockerdigest.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.MediaTypes;
import io.github.dockerdigest.lab.Artifact;
import io.github.dockerdigest.lab.Blob;
import java.util.List;
import java.util.stream.Stream;

/** A small artifact, such as a signature or an SBOM. Each of its layers is one line of text. */
record Note(List<String> lines, Artifact subject) implements Artifact {
  private static final String TYPE = "application/vnd.example.note";

  static Note of(String... lines) {
    return new Note(List.of(lines), null);
  }

  Note about(Artifact other) {
    return new Note(lines, other);
  }

  /** The index that a client maintains if the registry has no referrers API. */
  static Artifact listOf(Artifact... entries) {
    ObjectNode index = Json.object().put("schemaVersion", 2).put("mediaType", MediaTypes.OCI_INDEX);
    ArrayNode manifests = index.putArray("manifests");
    Stream.of(entries)
        .forEach(entry -> manifests.add(descriptor(entry.manifest()).put("artifactType", TYPE)));
    return new Artifact() {
      @Override
      public Blob manifest() {
        return indented(MediaTypes.OCI_INDEX, index);
      }

      @Override
      public List<Artifact> children() {
        return List.of(entries);
      }
    };
  }

  /** The tag under which that index, or with a suffix cosign's manifest, is kept. */
  static String tagOf(Artifact subject) {
    return subject.digest().replace(':', '-');
  }

  @Override
  public List<Blob> blobs() {
    return Stream.concat(Stream.of("{}"), lines.stream())
        .map(line -> new Blob(TYPE, line.getBytes(UTF_8)))
        .toList();
  }

  @Override
  public Blob manifest() {
    ObjectNode manifest =
        Json.object().put("schemaVersion", 2).put("mediaType", MediaTypes.OCI_MANIFEST);
    manifest.set("config", descriptor(blobs().get(0)));
    manifest.putArray("layers").addAll(blobs().stream().skip(1).map(Note::descriptor).toList());
    if (subject != null) {
      manifest.set("subject", descriptor(subject.manifest()));
    }
    return indented(MediaTypes.OCI_MANIFEST, manifest);
  }

  /**
   * The agent writes JSON without spaces, so a manifest that it re-serialized would have another
   * digest.
   */
  private static Blob indented(String mediaType, JsonNode document) {
    return new Blob(mediaType, document.toPrettyString().getBytes(UTF_8));
  }

  private static ObjectNode descriptor(Blob blob) {
    return Json.object()
        .put("mediaType", blob.mediaType())
        .put("digest", blob.digest())
        .put("size", blob.bytes().length);
  }
}
