package io.github.dockerdigest.fleet;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The result of the {@code fleet} command: which digests the nodes in PuppetDB run. Its fields are
 * JSON output.
 *
 * @param nodes the number of nodes that have one of the images or are in {@code degraded}
 * @param degraded the nodes whose agent failed to report any image
 */
public record FleetReport(int nodes, List<Image> images, List<Group> degraded) {
  /**
   * One image on all nodes. A node is in at most one of the last three lists.
   *
   * @param newerTag the highest newer version tag that any node reports
   * @param behind the nodes that do not run the image that they should
   * @param held the nodes on which the update is deliberately delayed or blocked
   * @param degraded the nodes that report an error for this image
   */
  public record Image(
      String image,
      int nodes,
      @Nullable String newerTag,
      List<DigestUsage> digests,
      List<Group> behind,
      List<Group> held,
      List<Group> degraded) {}

  /**
   * The nodes with one local digest. It is null for nodes that lack the image or built it locally.
   */
  public record DigestUsage(
      @Nullable Digest digest, int nodes, List<Canary> canaries, List<String> quarantinedBy) {}

  /**
   * A node that gets new images first, and has this digest now. {@code healthySince} is null if it
   * is not healthy.
   */
  public record Canary(String certname, @Nullable Instant healthySince) {}

  /** Nodes that have the same problem. */
  public record Group(String reason, List<String> certnames) {}

  /** Covers all images if {@code wanted} is empty. */
  public static FleetReport query(PuppetDb puppetDb, List<Reference> wanted) {
    Set<String> names = wanted.stream().map(Reference::factKey).collect(Collectors.toSet());
    Map<String, ImageSummary> summaries = new TreeMap<>();
    names.forEach(name -> summaries.put(name, new ImageSummary(name)));
    NodeGroups broken = new NodeGroups();
    AtomicInteger count = new AtomicInteger();
    new NodeQueries(puppetDb)
        .forEach(
            node -> {
              List<String> images =
                  node.images().keySet().stream()
                      .filter(name -> names.isEmpty() || names.contains(name))
                      .toList();
              images.forEach(name -> summaries.computeIfAbsent(name, ImageSummary::new).add(node));
              if (!node.errorKind().isEmpty()) {
                broken.add(node.errorKind(), node.certname());
              }
              count.addAndGet(images.isEmpty() && node.errorKind().isEmpty() ? 0 : 1);
            });
    return new FleetReport(
        count.get(), summaries.values().stream().map(ImageSummary::result).toList(), broken.list());
  }
}
