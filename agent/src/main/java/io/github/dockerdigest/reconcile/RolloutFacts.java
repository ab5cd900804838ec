package io.github.dockerdigest.reconcile;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Durations;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.image.VersionTag;
import io.github.dockerdigest.plan.ImageRecord;
import io.github.dockerdigest.plan.Trial;
import io.github.dockerdigest.plan.Trials;
import io.github.dockerdigest.spec.Ensure;
import io.github.dockerdigest.spec.PuppetSpec;
import io.github.dockerdigest.state.State;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Adds the fields that a staged rollout reads to the Puppet {@link Fact}, from the state directory.
 * In such a rollout, canary hosts run a new image first, and report each period of that as a {@link
 * Trial}. See docs/fleet.md.
 */
public final class RolloutFacts {
  private static final List<String> FIELDS =
      List.of("platform", "pinned_digest", "quarantined", "soak", "trials", "declared_tag");
  private static final String TRACKED_TAGS = "tracked_tags";
  private static final int MAX_TRACKED_TAGS = 12;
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
    List<ImageRecord> records = state.images().all();
    for (ImageRecord record : records) {
      if (fact.path("images").get(record.image().toString()) instanceof ObjectNode entry) {
        add(entry, record, record.puppet(), state, seenSince);
      }
    }
    if (fact instanceof ObjectNode whole) {
      whole.remove(TRACKED_TAGS);
      records.forEach(record -> addTracked(whole, record, records, state, seenSince));
    }
    return fact.findValue("trials") != null;
  }

  /**
   * Adds the newer tags that the policy key {@code track} has tried. One that no workload uses is
   * not under {@code images}, but the rollout still needs its trials and its quarantined digests.
   */
  private static void addTracked(
      ObjectNode fact,
      ImageRecord declared,
      List<ImageRecord> records,
      State state,
      Instant seenSince) {
    PuppetSpec puppet = declared.puppet();
    if (puppet == null || (!puppet.staged() && puppet.soak() == null)) {
      return;
    }
    for (ImageRecord newer : triedTags(declared.image(), records)) {
      ObjectNode entry = entryOf(fact, newer);
      if (newer.declared().equals(declared.image())) {
        add(entryOf(fact, declared), declared, puppet, state, seenSince);
        Reference promoted = puppet.promoted();
        Ensure ensure =
            promoted != null && promoted.tagOnly().equals(Optional.of(newer.image()))
                ? new Ensure(Ensure.State.DIGEST, promoted.digest())
                : Ensure.PRESENT;
        add(
            entry,
            newer,
            puppet.forNewerTag(ensure).withAnnounced(puppet.announced()),
            state,
            seenSince);
        entry.put("declared_tag", declared.image().tag());
      } else if (newer.declared().equals(newer.image())) {
        add(entry, newer, null, state, seenSince);
      }
    }
  }

  /**
   * Highest version first. If a move to a tag was rolled back at once, the only trace of it is a
   * quarantined digest.
   */
  private static List<ImageRecord> triedTags(Reference declared, List<ImageRecord> records) {
    Map<VersionTag, ImageRecord> tried =
        new TreeMap<>(VersionTag.ORDER.thenComparing(VersionTag::text).reversed());
    for (ImageRecord record : records) {
      if (record.puppet() == null
          && record.image().repository().equals(declared.repository())
          && (record.declared().equals(declared) || !record.quarantine().isEmpty())) {
        Optional.ofNullable(record.image().tag())
            .flatMap(VersionTag::parse)
            .ifPresent(version -> tried.put(version, record));
      }
    }
    return tried.values().stream().limit(MAX_TRACKED_TAGS).toList();
  }

  private static ObjectNode entryOf(ObjectNode fact, ImageRecord record) {
    String name = record.image().toString();
    return fact.path("images").get(name) instanceof ObjectNode entry
        ? entry
        : fact.withObjectProperty(TRACKED_TAGS).withObjectProperty(name);
  }

  private static void add(
      ObjectNode entry,
      ImageRecord record,
      @Nullable PuppetSpec puppet,
      State state,
      Instant seenSince) {
    entry.remove(FIELDS);
    for (ImageVersion bad : record.quarantine().stream().limit(MAX_QUARANTINED).toList()) {
      entry
          .withArrayProperty("quarantined")
          .addObject()
          .put("digest", bad.digest().toString())
          .put("content", bad.content().fingerprint().toString());
    }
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
