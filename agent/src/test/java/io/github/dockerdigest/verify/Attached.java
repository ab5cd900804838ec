package io.github.dockerdigest.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.MediaTypes;
import io.github.dockerdigest.lab.Artifact;
import io.github.dockerdigest.lab.Blob;
import io.github.dockerdigest.lab.Cosign;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.TestRepository;
import io.github.dockerdigest.lab.Unchecked;
import io.github.dockerdigest.lab.WireRequest;
import io.github.dockerdigest.lab.WireResponse;
import java.util.Base64;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A signature's manifest, as read from a repository or as a test makes it. */
record Attached(List<Layer> layers) implements Artifact {
  static final String PAYLOAD = "application/vnd.dev.cosign.simplesigning.v1+json";
  static final String BUNDLE = "application/vnd.dev.sigstore.bundle.v0.3+json";

  private static final Blob CONFIG =
      new Blob("application/vnd.oci.empty.v1+json", "{}".getBytes(UTF_8));

  record Layer(Blob blob, JsonNode annotations) {}

  static Attached of(String type, byte[] content, JsonNode annotations) {
    return new Attached(List.of(new Layer(new Blob(type, content), annotations)));
  }

  /** The first signature that cosign has attached to the image. */
  static Attached read(TestRepository app, Artifact image, Cosign.Format format) {
    String name =
        format == Cosign.Format.SIG_TAG
            ? tagOf(image) + ".sig"
            : get(app, "manifests/" + tagOf(image)).ok().json().at("/manifests/0/digest").asText();
    JsonNode layer = get(app, "manifests/" + name).ok().json().at("/layers/0");
    return of(
        layer.path("mediaType").asText(),
        get(app, "blobs/" + layer.path("digest").asText()).ok().body(),
        layer.path("annotations"));
  }

  /** Replaces what the image has in that format. */
  static void attach(TestRepository app, Artifact image, Cosign.Format format, List<Attached> all) {
    if (format == Cosign.Format.SIG_TAG) {
      app.push(
          tagOf(image) + ".sig",
          new Attached(all.stream().flatMap(each -> each.layers.stream()).toList()));
    } else {
      app.push(tagOf(image), new Index(all));
    }
  }

  static String tagOf(Artifact image) {
    return image.digest().replace(':', '-');
  }

  static WireResponse get(TestRepository app, String path) {
    WireRequest request =
        WireRequest.of("GET", "/v2/" + app.path() + "/" + path)
            .withHeader("accept", String.join(",", MediaTypes.MANIFESTS));
    return Unchecked.get(() -> app.front().forward(request));
  }

  /** The same signature on another payload. */
  Attached withPayload(UnaryOperator<String> edit) {
    Layer layer = layers.get(0);
    String content = new String(layer.blob.bytes(), UTF_8);
    if (layer.blob.mediaType().equals(PAYLOAD)) {
      return of(PAYLOAD, edit.apply(content).getBytes(UTF_8), layer.annotations);
    }
    String encoded = Lab.parse(content).at("/dsseEnvelope/payload").asText();
    String edited = edit.apply(new String(Base64.getDecoder().decode(encoded), UTF_8));
    return of(
        BUNDLE,
        content
            .replace(encoded, Base64.getEncoder().encodeToString(edited.getBytes(UTF_8)))
            .getBytes(UTF_8),
        layer.annotations);
  }

  @Override
  public List<Blob> blobs() {
    return Stream.concat(Stream.of(CONFIG), layers.stream().map(Layer::blob)).toList();
  }

  @Override
  public Blob manifest() {
    ObjectNode manifest =
        Json.object().put("schemaVersion", 2).put("mediaType", MediaTypes.OCI_MANIFEST);
    manifest.set("config", descriptor(CONFIG));
    ArrayNode entries = manifest.putArray("layers");
    layers.forEach(
        layer ->
            entries.add(
                descriptor(layer.blob)
                    .<ObjectNode>set(
                        "annotations",
                        layer.annotations.isObject() ? layer.annotations : Json.object())));
    return new Blob(MediaTypes.OCI_MANIFEST, Json.bytes(manifest));
  }

  private static ObjectNode descriptor(Blob blob) {
    return Json.object()
        .put("mediaType", blob.mediaType())
        .put("digest", blob.digest())
        .put("size", blob.bytes().length);
  }

  /** A list of referrers. */
  record Index(List<Attached> entries) implements Artifact {
    @Override
    public List<Attached> children() {
      return entries.stream().distinct().toList();
    }

    @Override
    public Blob manifest() {
      ObjectNode index =
          Json.object().put("schemaVersion", 2).put("mediaType", MediaTypes.OCI_INDEX);
      index
          .putArray("manifests")
          .addAll(entries.stream().map(each -> descriptor(each.manifest())).toList());
      return new Blob(MediaTypes.OCI_INDEX, Json.bytes(index));
    }
  }
}
