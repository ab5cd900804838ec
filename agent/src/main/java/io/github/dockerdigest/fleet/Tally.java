package io.github.dockerdigest.fleet;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.plan.Reason;
import io.github.dockerdigest.plan.Status;
import io.github.dockerdigest.plan.Trial;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Sums up one image for a {@link Survey}. Of most nodes it keeps only the name. */
final class Tally {
  private static final String QUARANTINED = Reason.QUARANTINED.toString();

  private final String name;
  private final Map<Optional<Digest>, Integer> counts = new HashMap<>();
  private final Map<Optional<Digest>, List<Survey.Canary>> canaries = new HashMap<>();
  private final Map<Digest, Set<String>> quarantinedBy = new HashMap<>();
  private final List<NodeImage> tried = new ArrayList<>();

  /** Nodes that are content with what they have, and may yet be behind the rest. */
  private final Map<Digest, List<String>> settled = new HashMap<>();

  private final Set<Digest> pins = new HashSet<>();

  private final Groups behind = new Groups();
  private final Groups held = new Groups();
  private final Groups degraded = new Groups();

  Tally(String name) {
    this.name = name;
  }

  void add(Node node) {
    NodeImage image = node.image(name);
    String certname = node.certname();
    Optional<Digest> local = Optional.ofNullable(image.local());
    counts.merge(local, 1, Integer::sum);
    for (NodeImage.Quarantined bad : image.quarantined()) {
      quarantinedBy.computeIfAbsent(bad.digest(), same -> new TreeSet<>()).add(certname);
    }
    if (image.reason().equals(QUARANTINED) && !image.quarantined().isEmpty()) {
      counts.putIfAbsent(Optional.of(image.quarantined().get(0).digest()), 0);
    }
    if (image.canary()) {
      tried.add(image);
      canaries
          .computeIfAbsent(local, same -> new ArrayList<>())
          .add(new Survey.Canary(certname, healthySince(image).orElse(null)));
    }
    Optional.ofNullable(image.pinned()).ifPresent(pins::add);
    classify(certname, image);
  }

  Survey.Image result() {
    comparePins();
    List<Survey.Spread> digests =
        counts.keySet().stream()
            .map(this::spread)
            .sorted(
                Comparator.comparing((Survey.Spread spread) -> -spread.nodes())
                    .thenComparing(spread -> String.valueOf(spread.digest())))
            .toList();
    int nodes = digests.stream().mapToInt(Survey.Spread::nodes).sum();
    return new Survey.Image(name, nodes, digests, behind.list(), held.list(), degraded.list());
  }

  private void classify(String certname, NodeImage image) {
    if (!image.errorKind().isEmpty()) {
      degraded.add(image.errorKind(), certname);
    } else if (is(image, Status.HELD)) {
      held.add(image.reason(), certname);
    } else if (is(image, Status.OUTDATED) || is(image, Status.MISSING)) {
      behind.add(image.status(), certname);
    } else if (image.stale()) {
      behind.add("stale_workloads", certname);
    } else if (!image.canary()) {
      image
          .given()
          .ifPresent(
              digest -> settled.computeIfAbsent(digest, same -> new ArrayList<>()).add(certname));
    }
  }

  /** The newest digest that any node has been given is where the rollout stands. */
  private void comparePins() {
    Lineage lineage =
        new Lineage(tried.stream().flatMap(each -> each.trials().stream()).toList(), List.of());
    for (Digest newest : lineage.newestFirst().stream().filter(pins::contains).limit(1).toList()) {
      boolean stopped = tried.stream().anyMatch(each -> lineage.isQuarantinedOn(each, newest));
      settled.keySet().stream()
          .filter(digest -> lineage.isNewer(newest, digest))
          .flatMap(digest -> settled.getOrDefault(digest, List.of()).stream())
          .forEach(each -> (stopped ? held : behind).add(stopped ? QUARANTINED : "rollout", each));
    }
  }

  private Survey.Spread spread(Optional<Digest> digest) {
    return new Survey.Spread(
        digest.orElse(null),
        counts.getOrDefault(digest, 0),
        canaries.getOrDefault(digest, List.of()).stream()
            .sorted(Comparator.comparing(Survey.Canary::certname))
            .toList(),
        List.copyOf(digest.map(quarantinedBy::get).orElse(Set.of())));
  }

  private static Optional<Instant> healthySince(NodeImage image) {
    return image.trials().stream()
        .filter(trial -> trial.until() == null && trial.healthy())
        .map(Trial::since)
        .findFirst();
  }

  private static boolean is(NodeImage image, Status status) {
    return image.status().equals(status.toString());
  }
}
