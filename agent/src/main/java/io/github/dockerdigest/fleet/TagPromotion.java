package io.github.dockerdigest.fleet;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.image.VersionTag;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Decides what one node gets in a staged rollout, including a change of tag: {@code track} can move
 * to a higher version, or the Puppet manifest can name another tag. Each tag has its own {@link
 * Promotion}, so a digest is promoted only under the tag that the canary nodes ran it with.
 *
 * @param image the image with the tag in the manifest
 * @param catalog all images in the node's catalog that have a staged rollout
 */
record TagPromotion(Reference image, Set<Reference> catalog, RolloutPolicy policy, Node node) {

  /**
   * Whether the node has no version of the image yet, so that no decision can restart a container.
   */
  boolean isNewOnNode() {
    return node.image(image.toString()).assigned().isEmpty() && !runsAnotherTag();
  }

  Stage decide(Canaries canaries, Supplier<Map<Digest, Integer>> digestCounts) {
    Promotion own =
        new Promotion(
            image.toString(), previousTag().orElse(image).toString(), policy, canaries, node);
    if (canaries.nodes().containsKey(node.certname()) || !node.errorKind().isEmpty()) {
      return own.decide(digestCounts);
    }
    Stage stage =
        runsAnotherTag()
            ? own.promoted().map(Stage::at).orElse(Stage.PRESENT)
            : own.decide(digestCounts);
    return Stream.concat(canaries.nodes().values().stream(), Stream.of(node))
        .flatMap(this::movedTo)
        .distinct()
        .sorted(
            Comparator.comparing(
                    TagPromotion::version, VersionTag.ORDER.thenComparing(VersionTag::text))
                .reversed())
        .flatMap(
            tag ->
                new Promotion(tag.toString(), image.toString(), policy, canaries, node)
                    .promoted().map(tag::pinnedTo).stream())
        .findFirst()
        .map(stage::movingTo)
        .orElse(stage);
  }

  /**
   * {@code stage}, without the digests that are new to the node and that are not {@code allowed}.
   */
  Stage keepingOnly(Stage stage, Predicate<Reference> allowed) {
    Predicate<Reference> stays = next -> hasAlready(next) || allowed.test(next);
    Digest own = stage.ensure() == null ? null : stage.ensure().digest();
    Stage unchanged = isNewOnNode() ? Stage.NO_CHANGE : Stage.PRESENT;
    Stage kept = own == null || stays.test(image.pinnedTo(own)) ? stage : unchanged;
    return kept.movingTo(Optional.ofNullable(stage.promoted()).filter(stays).orElse(null));
  }

  /** If a prune has removed the image, the node must be able to pull its digest again. */
  private boolean hasAlready(Reference next) {
    NodeImage has = node.image(next.tagOnly().orElseThrow().toString());
    return has.runningTag().isEmpty()
        && Objects.equals(has.local() == null ? has.pinned() : has.local(), next.digest());
  }

  private boolean runsAnotherTag() {
    return previousTag().isPresent()
        || movedTo(node).anyMatch(tag -> node.image(tag.toString()).used());
  }

  /** The tag that the node's workloads run, if the manifest no longer names it. */
  private Optional<Reference> previousTag() {
    NodeImage own = node.image(image.toString());
    return otherTags(node)
        .filter(
            tag -> {
              NodeImage other = node.image(tag.toString());
              return own.runningTag().equals(tag.tag())
                  || (own.assigned().isEmpty()
                      && other.used()
                      && other.declaredTag().isEmpty()
                      && !catalog.contains(tag));
            })
        .min(Comparator.comparing(Reference::toString));
  }

  /** The tags that {@code track} has moved to on this node, starting from the manifest's tag. */
  private Stream<Reference> movedTo(Node someNode) {
    return otherTags(someNode)
        .filter(tag -> someNode.image(tag.toString()).declaredTag().equals(image.tag()))
        .filter(tag -> VersionTag.parse(requireNonNull(tag.tag())).isPresent());
  }

  private Stream<Reference> otherTags(Node someNode) {
    String prefix = image.repository() + ":";
    return someNode
        .names()
        .filter(name -> name.startsWith(prefix))
        .flatMap(name -> Reference.tryParse(name).stream())
        .filter(
            tag ->
                tag.digest() == null
                    && tag.repository().equals(image.repository())
                    && !tag.equals(image));
  }

  private static VersionTag version(Reference tag) {
    return VersionTag.parse(requireNonNull(tag.tag())).orElseThrow();
  }
}
