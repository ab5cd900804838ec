package io.github.dockerdigest.reconcile;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Durations;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.plan.ImageRecord;
import io.github.dockerdigest.plan.Trial;
import io.github.dockerdigest.plan.Trials;
import io.github.dockerdigest.spec.PuppetSpec;
import io.github.dockerdigest.state.State;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** The part of the fact that staged rollouts read. It comes from the state directory. */
public final class RolloutFacts {
  private static final List<String> FIELDS =
      List.of("platform", "pinned_digest", "quarantined", "soak", "trials");
  private static final int MAX_QUARANTINED = 8;

  private RolloutFacts() {}

  /** The fact if no engine runs. A host in a rollout must not look like a new node. */
  public static JsonNode withoutEngine(State state) {
    boolean inRollout =
        state.images().all().stream()
            .map(ImageRecord::puppet)
            .anyMatch(puppet -> puppet != null && (puppet.staged() || puppet.soak() != null));
    return inRollout ? Fact.degraded(ErrorKind.ENGINE, Map.of()) : NullNode.getInstance();
  }

  /**
   * Returns whether this host is a canary for any of the images.
   *
   * @param seenSince a trial counts as healthy only if its workloads were observed since then
   */
  public static boolean addTo(JsonNode fact, State state, Instant seenSince) {
    for (ImageRecord record : state.images().all()) {
      if (fact.path("images").get(record.image().toString()) instanceof ObjectNode entry) {
        add(entry, record, state, seenSince);
      }
    }
    return fact.findValue("trials") != null;
  }

  private static void add(ObjectNode entry, ImageRecord record, State state, Instant seenSince) {
    entry.remove(FIELDS);
    for (ImageVersion bad : record.quarantine().stream().limit(MAX_QUARANTINED).toList()) {
      entry
          .withArrayProperty("quarantined")
          .addObject()
          .put("digest", bad.digest().toString())
          .put("content", bad.content().fingerprint().toString());
    }
    PuppetSpec puppet = record.puppet();
    if (puppet == null) {
      return;
    }
    if (puppet.ensure().digest() != null) {
      entry.put("pinned_digest", puppet.ensure().toString());
    }
    if (puppet.soak() != null) {
      entry.put("soak", Durations.format(puppet.soak()));
      addTrials(state.trials().get(record.image()), entry.putArray("trials"), seenSince);
    }
    if (puppet.announced() != null && (entry.has("pinned_digest") || entry.has("trials"))) {
      entry.put("platform", puppet.announced().content().platform().toString());
    }
  }

  private static void addTrials(Trials stored, ArrayNode trials, Instant seenSince) {
    for (Trial trial : stored.trials()) {
      ObjectNode json = Json.tree(trial);
      if (trial.until() == null) {
        json.put("healthy", trial.healthy() && !stored.seenAt().isBefore(seenSince))
            .remove("until");
      }
      trials.add(json);
    }
  }
}
