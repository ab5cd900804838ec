package io.github.dockerdigest.sync;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Durations;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.plan.Trial;
import io.github.dockerdigest.plan.Trials;
import io.github.dockerdigest.state.Declared;
import io.github.dockerdigest.state.ImageRecord;
import java.time.Instant;
import java.util.List;

/** The part of the fact that staged rollouts read. It comes from the state directory. */
public final class RolloutFacts {
  private static final List<String> FIELDS =
      List.of("platform", "pinned_digest", "quarantined", "soak", "trials");
  private static final int MOST_QUARANTINED = 8;

  private RolloutFacts() {}

  /**
   * For a fact that is about to be reported. PuppetDB's time of receipt will count as time in good
   * health, so a canary looks at its workloads now, and vouches for none that it could not see.
   */
  public static JsonNode addedNow(Host host, JsonNode fact) {
    JsonNode copy = fact.deepCopy();
    if (!copy.path("images").isEmpty()) {
      Instant start = host.now();
      List<ImageRecord> records = host.state().images().all();
      Canary.watch(host, records);
      addTo(host, copy, records, start);
    }
    return copy;
  }

  /** For a host whose engine is not running. One in a rollout must not pass for a new node. */
  public static JsonNode withoutEngine(Host host) {
    boolean inRollout =
        host.state().images().all().stream()
            .map(ImageRecord::puppet)
            .anyMatch(puppet -> puppet != null && (puppet.staged() || puppet.soak() != null));
    return inRollout ? Fact.degraded(ErrorKind.ENGINE) : NullNode.getInstance();
  }

  /** Gives whether this host is a canary of any of the images. */
  static boolean addTo(Host host, JsonNode fact, List<ImageRecord> records, Instant seenSince) {
    for (ImageRecord record : records) {
      if (fact.path("images").get(record.image().toString()) instanceof ObjectNode entry) {
        add(host, record, entry, seenSince);
      }
    }
    return fact.findValue("trials") != null;
  }

  private static void add(Host host, ImageRecord record, ObjectNode entry, Instant seenSince) {
    entry.remove(FIELDS);
    for (ImageVersion bad : record.quarantine().stream().limit(MOST_QUARANTINED).toList()) {
      entry
          .withArrayProperty("quarantined")
          .addObject()
          .put("digest", bad.digest().toString())
          .put("content", bad.content().fingerprint().toString());
    }
    Declared puppet = record.puppet();
    if (puppet == null) {
      return;
    }
    if (puppet.ensure().digest() != null) {
      entry.put("pinned_digest", puppet.ensure().toString());
    }
    if (puppet.soak() != null) {
      entry.put("soak", Durations.format(puppet.soak()));
      addTrials(host.state().trials().get(record.image()), entry.putArray("trials"), seenSince);
    }
    if (puppet.announced() != null && (entry.has("pinned_digest") || entry.has("trials"))) {
      entry.put("platform", puppet.announced().content().platform().toString());
    }
  }

  private static void addTrials(Trials known, ArrayNode trials, Instant seenSince) {
    for (Trial trial : known.trials()) {
      ObjectNode json = Json.tree(trial);
      if (trial.until() == null) {
        json.put("healthy", trial.healthy() && !known.seenAt().isBefore(seenSince)).remove("until");
      }
      trials.add(json);
    }
  }
}
