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
 * Decides what one node gets of one image. It is pure, and has no clock of its own, so compilers
 * that have the same facts agree.
 */
final class Promotion {
  private final String image;
  private final RolloutPolicy policy;
  private final Canaries canaries;
  private final List<Node> reporting;
  private final Lineage lineage;
  private final Node node;
  private final NodeImage own;

  Promotion(String image, RolloutPolicy policy, Canaries canaries, Node node) {
    Instant oldest = canaries.time().minus(policy.staleAfter());
    this.image = image;
    this.policy = policy;
    this.canaries = canaries;
    this.reporting = all().stream().filter(each -> !each.reportedAt().isBefore(oldest)).toList();
    this.lineage = new Lineage(trials(reporting), trials(all()));
    this.node = node;
    this.own = node.image(image);
  }

  /** {@code census} counts the other nodes by digest. It is costly, and seldom needed. */
  Stage decide(Supplier<Map<Digest, Integer>> census) {
    // Only a canary that follows the tag respects its own quarantine.
    if (canaries.nodes().containsKey(node.certname())) {
      return Stage.canary(policy.soak());
    }
    if (!node.errorKind().isEmpty()) {
      return Stage.STILL;
    }
    Digest pin = standingPin();
    Digest have = pin == null ? own.local() : pin;
    if (have == null) {
      return lastPromoted(census).map(Stage::at).orElse(Stage.STILL);
    }
    // Losing a canary can take the quorum from a digest, but takes no node back.
    return lineage.newestFirst().stream()
        .filter(this::isApproved)
        .findFirst()
        .filter(next -> !lineage.isNewer(have, next) && !lineage.isQuarantinedOn(own, next))
        .or(() -> Optional.ofNullable(pin))
        .map(Stage::at)
        .orElse(Stage.PRESENT);
  }

  /** What will not mend itself by waiting. */
  List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    blind().stream()
        .map("nothing is promoted while the agent on the canary %s is degraded"::formatted)
        .forEach(warnings::add);
    List<Node> running = reporting.stream().filter(each -> each.image(image).canary()).toList();
    if (running.size() < policy.quorum()) {
      warnings.add(
          "%s needs a quorum of %d, but %d of the %d nodes that match `canaries` report trials of it"
              .formatted(image, policy.quorum(), running.size(), all().size()));
    } else if (!own.platform().isEmpty() && !platforms(all()).contains(own.platform())) {
      warnings.add("no canary tries %s on %s; add one".formatted(image, own.platform()));
    }
    return warnings;
  }

  /** A pin that the node has rolled back, or has yet to reach when its rollout stops, is void. */
  private @Nullable Digest standingPin() {
    Digest pin = own.pinned();
    if (pin == null || lineage.isQuarantinedOn(own, pin)) {
      return null;
    }
    boolean reached = pin.equals(own.local()) || own.status().equals(Status.CURRENT.toString());
    return reached || !isStopped(pin) ? pin : null;
  }

  /** Where the canaries no longer vouch for a promotion, the nodes that got it are the record. */
  private Optional<Digest> lastPromoted(Supplier<Map<Digest, Integer>> census) {
    return lineage.newestFirst().stream()
        .filter(digest -> !isStopped(digest) && !lineage.isQuarantinedOn(own, digest))
        .filter(
            digest -> isApproved(digest) || (hasSoaked(digest) && census.get().containsKey(digest)))
        .findFirst()
        .or(
            () ->
                census.get().entrySet().stream()
                    .filter(each -> !isStopped(each.getKey()))
                    .filter(each -> !lineage.isQuarantinedOn(own, each.getKey()))
                    .max(
                        Map.Entry.<Digest, Integer>comparingByValue()
                            .thenComparing(
                                Map.Entry.comparingByKey(Comparator.comparing(Digest::hex))))
                    .map(Map.Entry::getKey));
  }

  private boolean isApproved(Digest digest) {
    List<Node> inFavour =
        reporting.stream()
            .filter(canary -> passed(canary, digest).stream().anyMatch(Trial::healthy))
            .toList();
    Set<String> tried = platforms(inFavour);
    return inFavour.size() >= policy.quorum()
        && tried.containsAll(platforms(reporting))
        && (tried.contains(own.platform()) || !platforms(all()).contains(own.platform()))
        && !isStopped(digest)
        && blind().isEmpty();
  }

  private boolean hasSoaked(Digest digest) {
    return all().stream().anyMatch(canary -> !passed(canary, digest).isEmpty());
  }

  /** A quarantine stands when its canary falls silent: the image may be why it did. */
  private boolean isStopped(Digest digest) {
    return all().stream().anyMatch(canary -> lineage.isQuarantinedOn(canary.image(image), digest));
  }

  /** Canaries whose facts could be hiding a quarantine. */
  private List<String> blind() {
    return reporting.stream()
        .filter(canary -> !canary.errorKind().isEmpty())
        .map(Node::certname)
        .sorted()
        .toList();
  }

  private List<Trial> passed(Node canary, Digest digest) {
    return canary.image(image).trials().stream()
        .filter(trial -> lineage.has(digest, trial.content()))
        .filter(trial -> trial.lasted(policy.soak(), canary.reportedAt()))
        .toList();
  }

  private Set<String> platforms(Collection<Node> nodes) {
    return nodes.stream()
        .map(each -> each.image(image))
        .filter(each -> each.canary() && !each.platform().isEmpty())
        .map(NodeImage::platform)
        .collect(Collectors.toSet());
  }

  private List<Trial> trials(Collection<Node> nodes) {
    return nodes.stream().flatMap(each -> each.image(image).trials().stream()).toList();
  }

  private Collection<Node> all() {
    return canaries.nodes().values();
  }
}
