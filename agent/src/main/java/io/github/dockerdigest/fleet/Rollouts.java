package io.github.dockerdigest.fleet;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Reference;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/** Feeds {@link Promotion} from PuppetDB, whose answers serve all compiles for a short while. */
public final class Rollouts {
  /** Compilers can differ, and a quarantine can go unheard, for this long. */
  private static final Duration LONGEST_USE = Duration.ofSeconds(20);

  private static final int MOST_QUERIES = 64;

  /** One image in a catalog. */
  public record Question(String image, RolloutPolicy policy) {}

  /** The stages are in the order of the questions. */
  public record Staged(List<Stage> images, Set<String> warnings) {}

  private final Supplier<Sources> sources;
  private final Map<String, Lookup<Canaries>> canaries = new LinkedHashMap<>(16, 0.75f, true);
  private final Lookup<Census> census = new Lookup<>("PuppetDB", null);

  Rollouts(Supplier<Sources> sources) {
    this.sources = sources;
  }

  /** {@code fact} is the one that the node has sent for this catalog. */
  public Staged stage(String certname, JsonNode fact, List<Question> questions) {
    Sources from = sources.get();
    Node node = Node.read(certname, Instant.EPOCH, fact, Duration.ZERO);
    Map<String, Lookup.Answer<Canaries>> answers = new HashMap<>();
    Staged staged = new Staged(new ArrayList<>(), new LinkedHashSet<>());
    for (Question question : questions) {
      Optional<Reference> tag =
          Reference.tryParse(question.image()).filter(image -> image.digest() == null);
      RolloutPolicy policy = question.policy();
      if (tag.isEmpty()) {
        staged.images().add(Stage.NONE);
        continue;
      }
      Lookup.Answer<Canaries> answer =
          answers.computeIfAbsent(policy.canaries(), query -> canaries(from, query));
      try {
        staged
            .images()
            .add(stage(from, node, tag.get().toString(), policy, answer, staged.warnings()));
      } catch (AgentException failure) {
        staged.warnings().add("nothing moves: " + failure.getMessage());
        staged.images().add(Stage.STILL);
      }
    }
    return staged;
  }

  synchronized void expire() {
    canaries.values().forEach(Lookup::expire);
    census.expire();
  }

  private Stage stage(
      Sources from,
      Node node,
      String image,
      RolloutPolicy policy,
      Lookup.Answer<Canaries> answer,
      Set<String> warnings) {
    // A node that lacks the image has nothing that could move, and needs something to run.
    Canaries known = valueOf(answer, node.image(image).given().isEmpty());
    Promotion promotion = new Promotion(image, policy, known, node);
    if (answer.failure() != null) {
      warnings.add("using the last known promotions: " + answer.failure().getMessage());
    }
    Stage stage = promotion.decide(() -> census(from).of(image));
    if (stage.soak() == null) {
      warnings.addAll(promotion.warnings());
    }
    if (stage.equals(Stage.STILL) && node.errorKind().isEmpty()) {
      warnings.add(image + " has no promoted digest yet, so " + node.certname() + " goes without");
    }
    return stage;
  }

  private Lookup.Answer<Canaries> canaries(Sources from, String query) {
    Duration life = Collections.min(List.of(from.interval(), LONGEST_USE));
    return ask(from, lookup(query), life, nodes -> nodes.canaries(query));
  }

  private Census census(Sources from) {
    return valueOf(ask(from, census, from.interval(), Census::take), true);
  }

  private synchronized Lookup<Canaries> lookup(String query) {
    Lookup<Canaries> lookup =
        canaries.computeIfAbsent(query, same -> new Lookup<>("PuppetDB", null));
    if (canaries.size() > MOST_QUERIES) {
      canaries.remove(canaries.keySet().iterator().next());
    }
    return lookup;
  }

  /** An answer is renewed halfway through its life, so a busy compiler never waits for one. */
  private static <T> Lookup.Answer<T> ask(
      Sources from, Lookup<T> lookup, Duration life, Function<Nodes, T> query) {
    if (lookup.claim(life.dividedBy(2), Deadline.after(from.timeout()))) {
      Supplier<T> source =
          () -> {
            try (PuppetDb puppetDb = from.puppetDb().get()) {
              return query.apply(new Nodes(puppetDb));
            }
          };
      Threads.daemon(() -> lookup.fetch(life, source)).start();
    }
    return lookup.await();
  }

  private static <T> T valueOf(Lookup.Answer<T> answer, boolean oldWillDo) {
    if (answer.failure() != null && (answer.value() == null || !oldWillDo)) {
      throw answer.failure();
    }
    return requireNonNull(answer.value());
  }
}
