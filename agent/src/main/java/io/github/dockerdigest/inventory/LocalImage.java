package io.github.dockerdigest.inventory;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.image.Repository;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An image on the host.
 *
 * @param names its tags and its RepoDigests
 * @param defaults the settings that its containers inherit, such as {@code Env} and {@code Cmd}
 */
public record LocalImage(
    Digest id, List<Reference> names, Content content, Instant created, JsonNode defaults) {

  /** The image's RepoDigests in one repository. Their order says nothing about their age. */
  public List<Digest> digestsIn(Repository repository) {
    return names.stream()
        .filter(name -> name.repository().equals(repository))
        .map(Reference::digest)
        .filter(Objects::nonNull)
        .distinct()
        .sorted(Comparator.comparing(Digest::toString))
        .toList();
  }

  /** The digest to display: {@code preferred} if the image has that digest. */
  public Optional<Digest> digestIn(Repository repository, @Nullable Digest preferred) {
    List<Digest> digests = digestsIn(repository);
    return digests.stream()
        .filter(digest -> digest.equals(preferred))
        .findFirst()
        .or(() -> digests.stream().findFirst());
  }

  public List<Reference> tags() {
    return names.stream().filter(name -> name.digest() == null).toList();
  }

  /**
   * Whether the engine reports nothing but the image's id and names. The containerd image store
   * does that if it had already unpacked one of the layers from a differently compressed blob. Such
   * an image still runs, but its content cannot be compared, so it equals only itself.
   */
  public boolean lacksDetails() {
    return content.fingerprint().equals(id);
  }

  /** The image's platform, or {@code wanted} if the engine does not show it. */
  public Platform platformOr(@Nullable Platform wanted) {
    return lacksDetails() && wanted != null ? wanted : content.platform();
  }

  /** Adds those of {@code digests} in whose repository it has no digest. */
  public LocalImage withDigests(List<Reference> digests) {
    Stream<Reference> lost =
        digests.stream().filter(each -> digestsIn(each.repository()).isEmpty());
    return new LocalImage(
        id, Stream.concat(names.stream(), lost).toList(), content, created, defaults);
  }

  public LocalImage with(Content exact, JsonNode exactDefaults) {
    return new LocalImage(id, names, exact, created, exactDefaults);
  }

  public static List<Reference> names(JsonNode image) {
    return Stream.of("RepoTags", "RepoDigests")
        .flatMap(field -> Json.strings(image.path(field)).stream())
        .flatMap(name -> Reference.tryParse(name).stream())
        .distinct()
        .toList();
  }
}
