package io.github.dockerdigest.fleet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Digest;
import java.time.Duration;
import java.time.Instant;

/** Builds a node's fact for one image. Times are minutes, and each version has one digest. */
final class SampleNode {
  static final String IMAGE = "docker.io/library/app:latest";
  static final int NOW = 1000;

  final String certname;
  final ObjectNode fact = Json.object();
  private ObjectNode image = fact.putObject("images").putObject(IMAGE);
  private int reportedAt = NOW;

  SampleNode(String certname) {
    this.certname = certname;
  }

  static Digest digest(String version) {
    return Digest.of("index " + version);
  }

  static Instant minute(int number) {
    return Instant.parse("2026-01-01T00:00:00Z").plus(Duration.ofMinutes(number));
  }

  /** The next calls describe this tag, which a container follows. */
  SampleNode tag(String tag) {
    image = fact.withObjectProperty("images").putObject(IMAGE.replace("latest", tag));
    image.putArray("containers").add("web");
    return this;
  }

  /** The next calls describe this tag, which no workload has. */
  SampleNode leftTag(String tag) {
    image = fact.withObjectProperty("tracked_tags").putObject(IMAGE.replace("latest", tag));
    return this;
  }

  SampleNode has(String version) {
    return with("status", "current").with("local_digest", digest(version).toString());
  }

  SampleNode assigned(String version) {
    return has(version).with("pinned_digest", digest(version).toString());
  }

  SampleNode with(String field, String value) {
    image.put(field, value);
    return this;
  }

  SampleNode runs(String version, int since) {
    trial(version, since);
    return has(version);
  }

  SampleNode ran(String version, int since, int until) {
    trial(version, since).put("until", minute(until).toString());
    return this;
  }

  SampleNode unhealthy() {
    image.path("trials").forEach(trial -> ((ObjectNode) trial).put("healthy", trial.has("until")));
    return this;
  }

  SampleNode quarantined(String version) {
    image
        .withArrayProperty("quarantined")
        .addObject()
        .put("digest", digest(version).toString())
        .put("content", Digest.of(version).toString());
    return this;
  }

  SampleNode reportedAt(int minute) {
    reportedAt = minute;
    return this;
  }

  SampleNode broken() {
    fact.put("error_kind", "timeout").putObject("images");
    return this;
  }

  Node node() {
    return Node.read(certname, minute(reportedAt), fact, Duration.ZERO);
  }

  private ObjectNode trial(String version, int since) {
    ObjectNode trial = image.withArrayProperty("trials").addObject();
    trial.putArray("digests").add(digest(version).toString());
    return trial
        .put("content", Digest.of(version).toString())
        .put("since", minute(since).toString())
        .put("healthy", true);
  }
}
