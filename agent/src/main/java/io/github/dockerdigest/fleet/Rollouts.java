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
import java.util.stream.Collectors;

/**
 * Decides what each node gets in a staged rollout, in which canary nodes run a new image first. It
 * runs {@link Promotion} on data from PuppetDB, which is cached briefly for all compilations.
 */
public final class Rollouts {
  /**
   * The maximum age of cached data. For this long, Puppet compilers can disagree and a canary's
   * rollback can go unnoticed.
   */
  private static final Duration MAX_TTL = Duration.ofSeconds(20);

  private static final int MAX_QUERIES = 64;

  /** One image in a catalog. */
  public record StageRequest(String image, RolloutPolicy policy) {}

  /** {@code images} has one result for each request, in the same order. */
  public record Staged(List<Stage> images, Set<String> warnings) {}

  private final Supplier<Sources> sources;
  private final SignatureRecheck signatures = new SignatureRecheck();
  private final Map<String, CachedLookup<Canaries>> canaries = new LinkedHashMap<>(16, 0.75f, true);
  private final CachedLookup<DigestCounts> digestCounts = new CachedLookup<>("PuppetDB", null);

  Rollouts(Supplier<Sources> sources) {
    this.sources = sources;
  }

  /** {@code fact} is the one that the node has sent for this catalog. */
  public Staged stage(String certname, JsonNode fact, List<StageRequest> requests) {
    Sources current = sources.get();
    Node node = Node.read(certname, Instant.EPOCH, fact, Duration.ZERO);
    Map<String, CachedLookup.Answer<Canaries>> answers = new HashMap<>();
    Staged staged = new Staged(new ArrayList<>(), new LinkedHashSet<>());
    Set<Reference> catalog =
        requests.stream()
            .flatMap(each -> Reference.tryParse(each.image()).stream())
            .collect(Collectors.toSet());
    for (StageRequest request : requests) {
      Optional<Reference> tag =
          Reference.tryParse(request.image()).filter(image -> image.digest() == null);
      RolloutPolicy policy = request.policy();
      if (tag.isEmpty()) {
        staged.images().add(Stage.NONE);
        continue;
      }
      CachedLookup.Answer<Canaries> answer =
          answers.computeIfAbsent(policy.canaries(), query -> canaries(current, query));
      try {
        staged
            .images()
            .add(
                stage(
                    current,
                    new TagPromotion(tag.get(), catalog, policy, node),
                    answer,
                    staged.warnings()));
      } catch (AgentException failure) {
        staged.warnings().add("no image is updated: " + failure.getMessage());
        staged.images().add(Stage.NO_CHANGE);
      }
    }
    return staged;
  }

  synchronized void expire() {
    canaries.values().forEach(CachedLookup::expire);
    digestCounts.expire();
  }

  private Stage stage(
      Sources current,
      TagPromotion tags,
      CachedLookup.Answer<Canaries> answer,
      Set<String> warnings) {
    Node node = tags.node();
    String image = tags.image().toString();
    // Cached data is acceptable for a node that lacks the image: it has nothing to restart, and
    // needs some version.
    Canaries known = valueOf(answer, tags.isNewOnNode());
    Promotion promotion = new Promotion(image, tags.policy(), known, node);
    if (answer.failure() != null) {
      warnings.add("using the last known promotions: " + answer.failure().getMessage());
    }
    Stage stage =
        tags.keepingOnly(
            tags.decide(known, () -> digestCounts(current).of(image)),
            next -> {
              Optional<AgentException> refusal = signatures.refusal(current, next);
              refusal.ifPresent(why -> warnings.add("not promoted: " + why.getMessage()));
              return refusal.isEmpty();
            });
    if (stage.soak() == null) {
      warnings.addAll(promotion.warnings());
    }
    if (stage.noop() != null && node.errorKind().isEmpty()) {
      warnings.add(
          image + " has no promoted digest yet, so " + node.certname() + " does not get it");
    }
    return stage;
  }

  private CachedLookup.Answer<Canaries> canaries(Sources current, String query) {
    Duration ttl = Collections.min(List.of(current.interval(), MAX_TTL));
    return fetch(current, lookup(query), ttl, nodes -> nodes.canaries(query));
  }

  private DigestCounts digestCounts(Sources current) {
    return valueOf(fetch(current, digestCounts, current.interval(), DigestCounts::query), true);
  }

  private synchronized CachedLookup<Canaries> lookup(String query) {
    CachedLookup<Canaries> lookup =
        canaries.computeIfAbsent(query, same -> new CachedLookup<>("PuppetDB", null));
    if (canaries.size() > MAX_QUERIES) {
      canaries.remove(canaries.keySet().iterator().next());
    }
    return lookup;
  }

  /** A result is refreshed halfway through its lifetime, so that a busy compiler never waits. */
  private static <T> CachedLookup.Answer<T> fetch(
      Sources current, CachedLookup<T> lookup, Duration ttl, Function<NodeQueries, T> query) {
    if (lookup.claim(ttl.dividedBy(2), Deadline.after(current.timeout()))) {
      Supplier<T> source =
          () -> {
            try (PuppetDb puppetDb = current.puppetDb().get()) {
              return query.apply(new NodeQueries(puppetDb));
            }
          };
      Threads.daemon(() -> lookup.fetch(ttl, source)).start();
    }
    return lookup.await();
  }

  private static <T> T valueOf(CachedLookup.Answer<T> answer, boolean allowStale) {
    if (answer.failure() != null && (answer.value() == null || !allowStale)) {
      throw answer.failure();
    }
    return requireNonNull(answer.value());
  }
}
