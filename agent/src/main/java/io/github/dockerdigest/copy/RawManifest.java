package io.github.dockerdigest.copy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Descriptor;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Manifest;
import io.github.dockerdigest.image.MediaTypes;
import io.github.dockerdigest.registry.DirectRepository;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A manifest with its original bytes, which must be pushed unchanged to keep its digest. */
final class RawManifest {
  private final byte[] bytes;
  private final Manifest manifest;

  RawManifest(byte[] bytes) {
    this.bytes = bytes;
    this.manifest = Manifest.parse(bytes);
    if (!MediaTypes.MANIFESTS.contains(manifest.mediaType())) {
      throw Manifest.malformed("its type is " + Text.quoted(manifest.mediaType()));
    }
    if (blobs().stream().anyMatch(blob -> blob.size() < 0)) {
      throw Manifest.malformed("one of its entries has a negative size");
    }
  }

  int size() {
    return bytes.length;
  }

  boolean isIndex() {
    return manifest instanceof Manifest.Index;
  }

  boolean hasDigest(Digest digest) {
    return digest.matches(bytes);
  }

  boolean sameAs(RawManifest other) {
    return Arrays.equals(bytes, other.bytes);
  }

  List<Digest> children() {
    return manifest instanceof Manifest.Index index
        ? index.entries().stream().filter(Descriptor::isManifest).map(Descriptor::digest).toList()
        : List.of();
  }

  /** An index can list blobs too, as BuildKit's cache does. */
  List<Descriptor> blobs() {
    return manifest instanceof Manifest.Index index
        ? index.entries().stream().filter(entry -> !entry.isManifest()).toList()
        : ((Manifest.Image) manifest).blobs();
  }

  /** Returns the digest that the registry reports. */
  Optional<Digest> pushTo(DirectRepository target, String name) {
    return target.put(name, manifest.mediaType(), bytes);
  }

  /** This index with only the wanted manifests. If none is dropped, the bytes are unchanged. */
  RawManifest retaining(Predicate<Digest> wanted) {
    return withEntries(
        entries().stream()
            .filter(entry -> wanted.test(Digest.parse(Json.text(entry.path("digest")))))
            .toList());
  }

  /**
   * Merges two lists of signatures or referrers. If one list already has every entry, it is
   * returned byte for byte.
   */
  RawManifest mergedWith(RawManifest otherList) {
    if (isIndex() != otherList.isIndex()) {
      return this;
    }
    List<JsonNode> onlyInOther = otherList.entriesNotIn(this);
    if (!onlyInOther.isEmpty() && entriesNotIn(otherList).isEmpty()) {
      return otherList;
    }
    return withEntries(Stream.concat(entries().stream(), onlyInOther.stream()).toList());
  }

  private List<JsonNode> entriesNotIn(RawManifest other) {
    Set<JsonNode> known = other.entries().stream().map(this::identity).collect(Collectors.toSet());
    return entries().stream().filter(entry -> !known.contains(identity(entry))).toList();
  }

  /**
   * What makes two entries equal. In a cosign manifest it is the whole entry, because the
   * signatures of one image share a layer digest and differ only in their annotations.
   */
  private JsonNode identity(JsonNode entry) {
    return isIndex() ? entry.path("digest") : entry;
  }

  private List<JsonNode> entries() {
    return Json.elements(tree().path(entriesField()));
  }

  private RawManifest withEntries(List<JsonNode> entries) {
    if (entries.equals(entries())) {
      return this;
    }
    ObjectNode tree = tree();
    tree.putArray(entriesField()).addAll(entries);
    return new RawManifest(Json.bytes(tree));
  }

  private String entriesField() {
    return isIndex() ? "manifests" : "layers";
  }

  private ObjectNode tree() {
    try {
      return (ObjectNode) Json.parse(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
