package io.github.dockerdigest.pin;

import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.image.Repository;
import io.github.dockerdigest.pin.scan.ComposeService;
import io.github.dockerdigest.pin.scan.Occurrence;
import io.github.dockerdigest.spec.UpdatePolicy;
import java.nio.file.Path;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.regex.Pattern;

/**
 * Finds what in one file affects whether the {@code pin} command may add a digest to an image in
 * another file: a registry in another Hiera level or Helm values file, Kustomize's {@code newName},
 * a build in a Compose override, and a reference to a Puppet resource by its title.
 */
final class CrossFileRules {
  private static final Pattern REGISTRY =
      Pattern.compile(
          "(?i)(?:registry(?:[_-]?(?:host|url|name|server|prefix))?|\\bhub)['\"]?\\s*+(?:=>|[:=])"
              + "[\\s{]*+(?:(?:url|host|name|server):\\s*+)?(?:&\\w++ ++)?['\"]?(?:https?://)?+"
              + "(?!(?:index\\.|registry-1\\.)?docker\\.io)[\\w-]++(?:\\.[\\w-]++|:\\d++)");
  private static final Pattern BETWEEN_ITEMS = Pattern.compile("(?m)^ *+- |}\\s*+,");
  private static final Pattern SELECTED = Pattern.compile("\\bname['\"]?: *+['\"]?([\\w.:/-]++)");

  private static final Pattern RESOURCE_REFERENCE =
      Pattern.compile("(?:Docker_image_digest|Docker::Image)\\[([^\\]]{1,2000})]");
  private static final Pattern IMAGE_NAME = Pattern.compile("[\\w.:/@-]+");

  private record ServiceId(Path directory, String name) {}

  /** The {@code file:line} of keys that name a registry other than Docker Hub. */
  private final NavigableSet<String> registries = new ConcurrentSkipListSet<>();

  /** The repositories that Kustomize may rename, each with the file that does so. */
  private final Map<Repository, String> renamed = new ConcurrentHashMap<>();

  /** The images that must not get a digest anywhere, each with the reason. */
  private final Map<Reference, String> unpinnedImages = new ConcurrentHashMap<>();

  private final Map<Reference, String> unpinnedTitles = new ConcurrentHashMap<>();
  private final Set<Reference> referencedTitles = ConcurrentHashMap.newKeySet();
  private final Map<Reference, UpdatePolicy> comments = new ConcurrentHashMap<>();
  private final Map<ServiceId, String> builtServices = new ConcurrentHashMap<>();
  private final Map<Reference, Set<ServiceId>> servicesByImage = new ConcurrentHashMap<>();

  void collect(ScannedFile scanned) {
    String text = scanned.source().text();
    String file = Text.printable(scanned.file().name());
    REGISTRY
        .matcher(text)
        .results()
        .findFirst()
        .ifPresent(key -> registries.add(file + ":" + scanned.source().lineAt(key.start())));
    if (text.contains("Docker")) {
      RESOURCE_REFERENCE
          .matcher(text)
          .results()
          .flatMap(reference -> IMAGE_NAME.matcher(reference.group(1)).results())
          .forEach(name -> Reference.tryParse(name.group()).ifPresent(referencedTitles::add));
    }
    if (text.contains("newName")) {
      BETWEEN_ITEMS
          .splitAsStream(text)
          .filter(item -> item.contains("newName"))
          .flatMap(item -> SELECTED.matcher(item).results())
          .flatMap(name -> Reference.tryParse(name.group(1)).stream())
          .forEach(image -> renamed.put(image.repository(), file));
    }
    for (Occurrence occurrence : scanned.occurrences()) {
      if (occurrence.image() != null && !occurrence.commentOptions().values().isEmpty()) {
        comments.merge(occurrence.image(), occurrence.commentOptions(), CrossFileRules::either);
      }
      if (occurrence.image() != null
          && occurrence.isUnpinned()
          && occurrence.skipReason() != null) {
        String why = "as in " + file + ", " + occurrence.skipReason();
        if (occurrence.appliesToOtherFiles()) {
          unpinnedImages.put(occurrence.image(), why);
        } else if (occurrence.isPuppetTitle()) {
          // Hiera merges only equal keys, so a title must be written the same way in every file.
          unpinnedTitles.put(occurrence.image(), why);
        }
      }
    }
  }

  /** Compose merges the services of one folder's files by name. This parses the file again. */
  void collectServices(ScannedFile scanned) {
    for (ComposeService service : ComposeService.in(scanned.source())) {
      ServiceId id = new ServiceId(scanned.file().path().resolveSibling(""), service.name());
      service
          .image()
          .ifPresent(
              image ->
                  servicesByImage
                      .computeIfAbsent(image, same -> ConcurrentHashMap.newKeySet())
                      .add(id));
      if (service.built()) {
        builtServices.put(id, Text.printable(scanned.file().name()) + " builds it");
      }
    }
  }

  /**
   * Chooses between two comments on the same image. Files are read in parallel, so the choice must
   * not depend on their order.
   */
  private static UpdatePolicy either(UpdatePolicy one, UpdatePolicy other) {
    return one.toString().compareTo(other.toString()) > 0 ? one : other;
  }

  ScannedFile apply(ScannedFile scanned) {
    return new ScannedFile(
        scanned.file(), scanned.source(), scanned.occurrences().stream().map(this::apply).toList());
  }

  /**
   * Skips a name without a digest if its registry is uncertain, because no old digest can confirm
   * its repository.
   */
  private Occurrence apply(Occurrence occurrence) {
    Reference image = occurrence.image();
    if (image == null) {
      return occurrence;
    }
    if (occurrence.isPuppetTitle() && referencedTitles.contains(image)) {
      return occurrence.skipFor(
          "other resources refer to this title; write the first digest by hand, in all of them");
    }
    if (!occurrence.isUnpinned() && referencedTitles.contains(image)) {
      // A title and the references to it must get the same new tag.
      return occurrence.withComment(comments.getOrDefault(image, UpdatePolicy.EMPTY));
    }
    String renamedIn = renamed.get(image.repository());
    if (renamedIn != null) {
      return occurrence.isUnpinned()
          ? occurrence.skipFor(renamedIn + " may rename it; pin it there")
          : occurrence.withUncertainRegistry();
    }
    if (!occurrence.isUnpinned()) {
      return occurrence;
    }
    Occurrence result =
        occurrence
            .skipFor(unpinnedImages.get(image))
            .skipFor(occurrence.isPuppetTitle() ? unpinnedTitles.get(image) : null);
    for (ServiceId service : servicesByImage.getOrDefault(image, Set.of())) {
      result = result.skipFor(builtServices.get(service));
    }
    return occurrence.registryUncertain() && !registries.isEmpty()
        ? result.skipFor(
            registries.first()
                + " may name its registry; write the whole name, or the first digest by hand")
        : result;
  }
}
