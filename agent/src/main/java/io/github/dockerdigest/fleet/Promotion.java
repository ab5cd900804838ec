package io.github.dockerdigest.fleet;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.plan.Status;
import io.github.dockerdigest.plan.Trial;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides which digest of one image one node gets in a staged rollout. It is pure and reads no
 * clock, so Puppet Servers with the same facts agree.
 *
 * <p>Canary nodes get each new digest first. It is promoted to the other nodes once enough canaries
 * have run it, healthy, for the soak time. A {@link Trial} is a period in which a canary ran one
 * version of the image. A node quarantines a version that failed or was rolled back on it. A
 * digest's rollout is stopped if any canary has quarantined it.
 */
final class Promotion {
  private final String image;
  private final String previous;
  private final RolloutPolicy policy;
  private final Canaries canaries;

  /** The canaries whose facts are newer than {@code stale_after}. */
  private final List<Node> reporting;

  private final DigestHistory history;
  private final Node node;
  private final NodeImage nodeImage;

  Promotion(String image, RolloutPolicy policy, Canaries canaries, Node node) {
    this(image, image, policy, canaries, node);
  }

  /**
   * {@code previous} is the image with the tag that nodes are moving from. A canary that still has
   * that tag counts as a platform on which {@code image} must be tried.
   */
  Promotion(String image, String previous, RolloutPolicy policy, Canaries canaries, Node node) {
    this.previous = previous;
    Instant oldest = canaries.time().minus(policy.staleAfter());
    this.image = image;
    this.policy = policy;
    this.canaries = canaries;
    this.reporting =
        allCanaries().stream().filter(each -> !each.reportedAt().isBefore(oldest)).toList();
    this.history = new DigestHistory(trials(reporting), trials(allCanaries()));
    this.node = node;
    this.nodeImage = node.image(image);
  }

  /**
   * {@code digestCounts} counts the other nodes by digest. It is lazy because it is expensive and
   * seldom needed.
   */
  Stage decide(Supplier<Map<Digest, Integer>> digestCounts) {
    // A canary gets the tag and no digest, because an explicit digest would override its own
    // quarantine.
    if (canaries.nodes().containsKey(node.certname())) {
      return Stage.canary(policy.soak());
    }
    if (!node.errorKind().isEmpty()) {
      return Stage.NO_CHANGE;
    }
    if (validPin() == null && nodeImage.local() == null) {
      return lastPromoted(digestCounts).map(Stage::at).orElse(Stage.NO_CHANGE);
    }
    return promoted().map(Stage::at).orElse(Stage.PRESENT);
  }

  /**
   * The digest for a node that already has a version of the image, and so can wait for a promotion.
   */
  Optional<Digest> promoted() {
    Digest pin = validPin();
    Digest deployed = pin == null ? nodeImage.local() : pin;
    // When a canary disappears, fewer than `quorum` canaries may be left that have run a digest.
    // That must not downgrade any node.
    return history.newestFirst().stream()
        .filter(this::isPromoted)
        .findFirst()
        .filter(
            next ->
                (deployed == null || !history.isNewer(deployed, next))
                    && !history.isQuarantinedOn(nodeImage, next))
        .or(() -> Optional.ofNullable(pin));
  }

  /** Problems that need an operator's action. */
  List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    degradedCanaries().stream()
        .map("nothing is promoted while the agent on the canary %s is degraded"::formatted)
        .forEach(warnings::add);
    List<Node> running = reporting.stream().filter(each -> each.image(image).canary()).toList();
    if (running.size() < policy.quorum()) {
      warnings.add(
          "%s needs a quorum of %d, but %d of the %d nodes that match `canaries` report trials of it"
              .formatted(image, policy.quorum(), running.size(), allCanaries().size()));
    } else if (!nodeImage.platform().isEmpty()
        && !platforms(allCanaries()).contains(nodeImage.platform())) {
      warnings.add("no canary runs %s on %s; add one".formatted(image, nodeImage.platform()));
    }
    return warnings;
  }

  /**
   * The node's pinned digest. Null if the node has rolled it back, or if its rollout was stopped
   * before the node deployed it.
   */
  private @Nullable Digest validPin() {
    Digest pin = nodeImage.pinned();
    if (pin == null || history.isQuarantinedOn(nodeImage, pin)) {
      return null;
    }
    boolean reached =
        pin.equals(nodeImage.local()) || nodeImage.status().equals(Status.CURRENT.toString());
    return reached || !isStopped(pin) ? pin : null;
  }

  /**
   * If the canaries' facts no longer include the last promotion, it is inferred from the digests on
   * the other nodes.
   */
  private Optional<Digest> lastPromoted(Supplier<Map<Digest, Integer>> digestCounts) {
    return history.newestFirst().stream()
        .filter(digest -> !isStopped(digest) && !history.isQuarantinedOn(nodeImage, digest))
        .filter(
            digest ->
                isPromoted(digest) || (hasSoaked(digest) && digestCounts.get().containsKey(digest)))
        .findFirst()
        .or(
            () ->
                digestCounts.get().entrySet().stream()
                    .filter(each -> !isStopped(each.getKey()))
                    .filter(each -> !history.isQuarantinedOn(nodeImage, each.getKey()))
                    .max(
                        Map.Entry.<Digest, Integer>comparingByValue()
                            .thenComparing(
                                Map.Entry.comparingByKey(Comparator.comparing(Digest::hex))))
                    .map(Map.Entry::getKey));
  }

  private boolean isPromoted(Digest digest) {
    List<Node> passedCanaries =
        reporting.stream()
            .filter(canary -> completedSoaks(canary, digest).stream().anyMatch(Trial::healthy))
            .toList();
    Set<String> tried = platforms(passedCanaries);
    String platform =
        (nodeImage.platform().isEmpty() ? node.image(previous) : nodeImage).platform();
    return passedCanaries.size() >= policy.quorum()
        && tried.containsAll(platforms(reporting))
        && (tried.contains(platform) || !platforms(allCanaries()).contains(platform))
        && !isStopped(digest)
        && degradedCanaries().isEmpty();
  }

  private boolean hasSoaked(Digest digest) {
    return allCanaries().stream().anyMatch(canary -> !completedSoaks(canary, digest).isEmpty());
  }

  /**
   * A quarantine counts even if its canary has stopped reporting, because the image may be the
   * cause.
   */
  private boolean isStopped(Digest digest) {
    return allCanaries().stream()
        .anyMatch(canary -> history.isQuarantinedOn(canary.image(image), digest));
  }

  /** Canaries whose agent has failed, so that their facts may lack a quarantine. */
  private List<String> degradedCanaries() {
    return reporting.stream()
        .filter(canary -> !canary.errorKind().isEmpty())
        .map(Node::certname)
        .sorted()
        .toList();
  }

  private List<Trial> completedSoaks(Node canary, Digest digest) {
    return canary.image(image).trials().stream()
        .filter(trial -> history.hasContent(digest, trial.content()))
        .filter(trial -> trial.lasted(policy.soak(), canary.reportedAt()))
        .toList();
  }

  private Set<String> platforms(Collection<Node> nodes) {
    return nodes.stream()
        .map(each -> each.image(each.image(image).canary() ? image : previous))
        .filter(each -> each.canary() && !each.platform().isEmpty())
        .map(NodeImage::platform)
        .collect(Collectors.toSet());
  }

  private List<Trial> trials(Collection<Node> nodes) {
    return nodes.stream().flatMap(each -> each.image(image).trials().stream()).toList();
  }

  private Collection<Node> allCanaries() {
    return canaries.nodes().values();
  }
}
