package io.github.dockerdigest.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Json;
import java.io.IOException;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

/**
 * Reads the files of release 0.1.0, and converts their JSON to version 2. Each file began with a
 * CRC-32 of the bytes after it. Journal entries and important image records had a backup, named
 * with {@link #COPY}.
 */
final class Version1 {
  static final String COPY = ".copy";
  static final String PREFIX = "{\"version\":1,\"crc32\":\"";

  private static final int HEADER_LENGTH = PREFIX.length() + "01234567\",".length();
  private static final List<String> POLICY_FIELDS =
      List.of(
          "min_age", "splay", "window", "health_timeout", "rollback", "platform", "unit_prefix");

  private Version1() {}

  /** Reads the file, or its copy if the file is missing or damaged. */
  static <T> Optional<T> readFileOrCopy(String name, Function<String, Optional<T>> read) {
    Optional<T> original;
    try {
      original = read.apply(name);
    } catch (StateFailure failure) {
      if (failure.code() != ErrorCode.STATE_DAMAGED) {
        throw failure;
      }
      return Optional.of(read.apply(name + COPY).orElseThrow(() -> failure));
    }
    return original.or(() -> read.apply(name + COPY));
  }

  static ObjectNode upgrade(String name, byte[] bytes, ObjectNode tree) throws IOException {
    verifyChecksum(bytes);
    tree.remove("crc32");
    if (name.startsWith("images/")) {
      upgradeImage(tree);
    } else if (name.startsWith("journal/")) {
      return upgradeJournalEntry(tree);
    }
    return tree;
  }

  private static void verifyChecksum(byte[] bytes) throws IOException {
    int start = Math.min(HEADER_LENGTH, bytes.length);
    CRC32 checksum = new CRC32();
    checksum.update(bytes, start, bytes.length - start);
    String expected = PREFIX + HexFormat.of().toHexDigits((int) checksum.getValue()) + "\",";
    if (!new String(bytes, 0, start, UTF_8).equals(expected)) {
      throw new IOException("wrong checksum");
    }
  }

  private static void upgradeImage(ObjectNode image) {
    JsonNode observed = image.path("observed");
    rename(observed, "answer", "last_digest");
    rename(observed, "confirmed", "confirmed_digest");
    for (JsonNode queue : observed.path("waiting")) {
      rename(queue, "behind", "running");
      rename(queue, "sightings", "candidates");
      queue.path("candidates").forEach(candidate -> rename(candidate, "release", "version"));
    }
    if (image.path("puppet") instanceof ObjectNode puppet) {
      upgradePuppet(puppet);
    }
    if (image.path("deployed") instanceof ObjectNode deployed) {
      upgradeDeployed(deployed, image.path("image"));
    }
  }

  /** Of the last update, version 1 has only the names of the containers that it left failing. */
  private static void upgradeDeployed(ObjectNode deployed, JsonNode image) {
    ObjectNode last = deployed.putObject("last");
    ArrayNode workloads = last.putArray("workloads");
    for (JsonNode name : deployed.path("left_down")) {
      workloads
          .addObject()
          .put("since", Instant.EPOCH.toString())
          .put("left_down", true)
          .putObject("workload")
          .put("kind", "container")
          .put("name", name.asText())
          .put("image", image.asText())
          .put("running", true)
          .putObject("notes");
    }
    last.putArray("fallbacks");
    last.putArray("blamed");
    last.putObject("policy");
    deployed.putArray("failed_pins");
    deployed.remove("left_down");
  }

  private static void upgradePuppet(ObjectNode puppet) {
    ObjectNode policy = puppet.putObject("policy");
    for (String field : POLICY_FIELDS) {
      if (puppet.hasNonNull(field)) {
        policy.put(field.replace('_', '-'), puppet.path(field).asText());
      }
    }
    if (puppet.path("between_runs").asBoolean()) {
      policy.put("action", "restart");
    }
    for (String list : List.of("containers", "services")) {
      // In version 1, an empty list means that the attribute was not set.
      if (puppet.path(list).isEmpty() && !puppet.path("no_" + list).asBoolean()) {
        puppet.putNull(list);
      }
    }
    puppet.remove(POLICY_FIELDS).remove(List.of("between_runs", "no_containers", "no_services"));
    rename(puppet, "own_login", "has_credentials");
    rename(puppet, "announced", "notified");
  }

  /**
   * Version 1 has one image for each update, and records the phase but not the step. So the update
   * resumes at the first step of that phase.
   */
  private static ObjectNode upgradeJournalEntry(ObjectNode old) {
    ObjectNode entry = Json.object();
    old.path("tags").forEach(tag -> rename(tag, "back", "previous"));
    entry.putArray("images").add(old.deepCopy().retain("event", "tags", "deploys", "withdraws"));
    entry.set("workloads", old.path("moves"));
    entry.set("sources", old.withArrayProperty("sources"));
    ObjectNode policy = entry.putObject("policy");
    old.path("safeguards")
        .properties()
        .forEach(key -> policy.put(key.getKey().replace('_', '-'), key.getValue().asText()));
    int workloads = old.path("moves").size();
    addSteps(entry.putArray("steps"), workloads, "tag", "prepare", "replace", "verify");
    addSteps(entry.putArray("rollback"), workloads, "restore_tag", "restore", "verify_restored");
    switch (old.path("phase").asText()) {
      case "PREPARING" -> entry.put("phase", "updating").put("step", 0);
      case "ADVANCING" ->
          entry.put("phase", "updating").put("step", workloads == 0 ? 0 : 1 + workloads);
      case "REVERTING" -> entry.put("phase", "rolling_back").put("step", 0);
      case "FINISHING" -> entry.put("phase", "cleaning_up").put("step", entry.path("steps").size());
      default -> throw new IllegalArgumentException("unknown phase");
    }
    if (old.path("setback") instanceof ObjectNode failure) {
      boolean unhealthy = failure.remove("kind").asText().equals("unhealthy");
      entry.set(
          "failure",
          failure
              .put("code", unhealthy ? "unhealthy" : "update_interrupted")
              .put("consequence", unhealthy ? "quarantine" : "none"));
    }
    return entry;
  }

  private static void addSteps(ArrayNode steps, int workloads, String tagStep, String... kinds) {
    steps.addObject().put("kind", tagStep).put("target", 0);
    for (String kind : kinds) {
      IntStream.range(0, workloads)
          .forEach(index -> steps.addObject().put("kind", kind).put("target", index));
    }
  }

  private static void rename(JsonNode node, String from, String to) {
    if (node instanceof ObjectNode object && object.has(from)) {
      object.set(to, object.remove(from));
    }
  }
}
