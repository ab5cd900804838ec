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
 * {@code fleet}: what runs where. Its fields are public, as JSON.
 *
 * @param nodes how many have one of the images, or are in {@code degraded}
 * @param degraded those whose agent could say nothing of any image
 */
public record Survey(int nodes, List<Image> images, List<Group> degraded) {
  /** A node is in one of the three lists at most. */
  public record Image(
      String image,
      int nodes,
      List<Spread> digests,
      List<Group> behind,
      List<Group> held,
      List<Group> degraded) {}

  /** One local digest. It is null for nodes that lack the image, or have one from no registry. */
  public record Spread(
      @Nullable Digest digest, int nodes, List<Canary> canaries, List<String> quarantinedBy) {}

  /** A canary that has the digest now. {@code healthySince} is null where it is not healthy. */
  public record Canary(String certname, @Nullable Instant healthySince) {}

  /** Nodes with the same trouble. */
  public record Group(String reason, List<String> certnames) {}

  /** Of all images, where {@code wanted} is empty. */
  public static Survey take(PuppetDb puppetDb, List<Reference> wanted) {
    Set<String> names = wanted.stream().map(Reference::factKey).collect(Collectors.toSet());
    Map<String, Tally> tallies = new TreeMap<>();
    names.forEach(name -> tallies.put(name, new Tally(name)));
    Groups broken = new Groups();
    AtomicInteger count = new AtomicInteger();
    new Nodes(puppetDb)
        .forEach(
            node -> {
              List<String> images =
                  node.images().keySet().stream()
                      .filter(name -> names.isEmpty() || names.contains(name))
                      .toList();
              images.forEach(name -> tallies.computeIfAbsent(name, Tally::new).add(node));
              if (!node.errorKind().isEmpty()) {
                broken.add(node.errorKind(), node.certname());
              }
              count.addAndGet(images.isEmpty() && node.errorKind().isEmpty() ? 0 : 1);
            });
    return new Survey(
        count.get(), tallies.values().stream().map(Tally::result).toList(), broken.list());
  }
}
