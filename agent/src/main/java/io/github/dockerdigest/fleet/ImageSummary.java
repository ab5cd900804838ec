package io.github.dockerdigest.fleet;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.VersionTag;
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
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Aggregates one image for a {@link FleetReport}. For most nodes it stores only the certname. */
final class ImageSummary {
  private static final String QUARANTINED = Reason.QUARANTINED.toString();

  private final String name;
  private final Map<Optional<Digest>, Integer> counts = new HashMap<>();
  private final Map<Optional<Digest>, List<FleetReport.Canary>> canaries = new HashMap<>();
  private final Map<Digest, Set<String>> quarantinedBy = new HashMap<>();
  private final List<NodeImage> canaryImages = new ArrayList<>();

  /** Nodes that report no problem, but may still be behind in a rollout. */
  private final Map<Digest, List<String>> upToDate = new HashMap<>();

  private final Set<Digest> pinnedDigests = new HashSet<>();

  private final NavigableSet<VersionTag> newerTags =
      new TreeSet<>(VersionTag.ORDER.thenComparing(VersionTag::text));
  private final NodeGroups behind = new NodeGroups();
  private final NodeGroups held = new NodeGroups();
  private final NodeGroups degraded = new NodeGroups();

  ImageSummary(String name) {
    this.name = name;
  }

  void add(Node node) {
    NodeImage image = node.image(name);
    String certname = node.certname();
    Optional<Digest> local = Optional.ofNullable(image.local());
    counts.merge(local, 1, Integer::sum);
    for (NodeImage.Quarantined quarantined : image.quarantined()) {
      quarantinedBy.computeIfAbsent(quarantined.digest(), same -> new TreeSet<>()).add(certname);
    }
    if (image.reason().equals(QUARANTINED) && !image.quarantined().isEmpty()) {
      counts.putIfAbsent(Optional.of(image.quarantined().get(0).digest()), 0);
    }
    if (image.canary()) {
      canaryImages.add(image);
      canaries
          .computeIfAbsent(local, same -> new ArrayList<>())
          .add(new FleetReport.Canary(certname, healthySince(image).orElse(null)));
    }
    Optional.ofNullable(image.pinned()).ifPresent(pinnedDigests::add);
    VersionTag.parse(image.newerTag()).ifPresent(newerTags::add);
    classify(certname, image);
  }

  FleetReport.Image result() {
    classifyByRollout();
    List<FleetReport.DigestUsage> digests =
        counts.keySet().stream()
            .map(this::usage)
            .sorted(
                Comparator.comparing((FleetReport.DigestUsage usage) -> -usage.nodes())
                    .thenComparing(usage -> String.valueOf(usage.digest())))
            .toList();
    int nodes = digests.stream().mapToInt(FleetReport.DigestUsage::nodes).sum();
    return new FleetReport.Image(
        name,
        nodes,
        newerTags.isEmpty() ? null : newerTags.last().text(),
        digests,
        behind.list(),
        held.list(),
        degraded.list());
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
          .assigned()
          .ifPresent(
              digest -> upToDate.computeIfAbsent(digest, same -> new ArrayList<>()).add(certname));
    }
  }

  /**
   * Finds the nodes whose digest is older than the newest one that a staged rollout has assigned to
   * any node. They are held if a canary has quarantined that digest, and otherwise behind.
   */
  private void classifyByRollout() {
    DigestHistory history =
        new DigestHistory(
            canaryImages.stream().flatMap(each -> each.trials().stream()).toList(), List.of());
    for (Digest newest :
        history.newestFirst().stream().filter(pinnedDigests::contains).limit(1).toList()) {
      boolean stopped =
          canaryImages.stream().anyMatch(each -> history.isQuarantinedOn(each, newest));
      upToDate.keySet().stream()
          .filter(digest -> history.isNewer(newest, digest))
          .flatMap(digest -> upToDate.getOrDefault(digest, List.of()).stream())
          .forEach(each -> (stopped ? held : behind).add(stopped ? QUARANTINED : "rollout", each));
    }
  }

  private FleetReport.DigestUsage usage(Optional<Digest> digest) {
    return new FleetReport.DigestUsage(
        digest.orElse(null),
        counts.getOrDefault(digest, 0),
        canaries.getOrDefault(digest, List.of()).stream()
            .sorted(Comparator.comparing(FleetReport.Canary::certname))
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
