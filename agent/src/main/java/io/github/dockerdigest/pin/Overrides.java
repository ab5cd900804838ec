package io.github.dockerdigest.pin;

import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.image.Repository;
import io.github.dockerdigest.sites.ComposeService;
import io.github.dockerdigest.sites.Site;
import java.nio.file.Path;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.regex.Pattern;

/**
 * What one file of a run says about the names in others: a registry in another Hiera level or Helm
 * values file, Kustomize's {@code newName}, and a build in a Compose override.
 */
final class Overrides {
  private static final Pattern REGISTRY =
      Pattern.compile(
          "(?i)(?:registry(?:[_-]?(?:host|url|name|server|prefix))?|\\bhub)['\"]?\\s*+(?:=>|[:=])"
              + "[\\s{]*+(?:(?:url|host|name|server):\\s*+)?(?:&\\w++ ++)?['\"]?(?:https?://)?+"
              + "(?!(?:index\\.|registry-1\\.)?docker\\.io)[\\w-]++(?:\\.[\\w-]++|:\\d++)");
  private static final Pattern SELECTED = Pattern.compile("\\bname['\"]?: *+['\"]?([\\w.:/-]++)");

  private record ServiceId(Path folder, String name) {}

  private final NavigableSet<String> registries = new ConcurrentSkipListSet<>();
  private final Map<Repository, String> renamed = new ConcurrentHashMap<>();
  private final Map<Reference, String> keptBare = new ConcurrentHashMap<>();
  private final Map<Reference, String> bareTitles = new ConcurrentHashMap<>();
  private final Map<ServiceId, String> builtServices = new ConcurrentHashMap<>();
  private final Map<Reference, Set<ServiceId>> servicesByImage = new ConcurrentHashMap<>();

  void collect(Document document) {
    String text = document.source().text();
    String file = Text.printable(document.file().name());
    REGISTRY
        .matcher(text)
        .results()
        .findFirst()
        .ifPresent(key -> registries.add(file + ":" + document.source().lineAt(key.start())));
    if (text.contains("newName")) {
      SELECTED
          .matcher(text)
          .results()
          .flatMap(name -> Reference.tryParse(name.group(1)).stream())
          .forEach(image -> renamed.put(image.repository(), file));
    }
    for (Site site : document.sites()) {
      if (site.image() != null && site.isBare() && site.obstacle() != null) {
        String why = "as in " + file + ", " + site.obstacle();
        if (site.bindsOtherFiles()) {
          keptBare.put(site.image(), why);
        } else if (site.title()) {
          // Hiera merges only keys that are equal.
          bareTitles.put(site.image(), why);
        }
      }
    }
  }

  /** Compose merges the services of one folder's files by name. This parses the file again. */
  void collectServices(Document document) {
    for (ComposeService service : ComposeService.in(document.source())) {
      ServiceId id = new ServiceId(document.file().path().resolveSibling(""), service.name());
      service
          .image()
          .ifPresent(
              image ->
                  servicesByImage
                      .computeIfAbsent(image, same -> ConcurrentHashMap.newKeySet())
                      .add(id));
      if (service.built()) {
        builtServices.put(id, Text.printable(document.file().name()) + " builds it");
      }
    }
  }

  /** A first digest has no earlier one to check the name against, so doubt blocks it. */
  Site guard(Site site) {
    Reference image = site.image();
    if (image == null) {
      return site;
    }
    String renamedIn = renamed.get(image.repository());
    if (renamedIn != null) {
      return site.isBare()
          ? site.blocked(renamedIn + " may rename it; pin it there")
          : site.asPartial();
    }
    if (!site.isBare()) {
      return site;
    }
    Site guarded =
        site.blocked(keptBare.get(image)).blocked(site.title() ? bareTitles.get(image) : null);
    for (ServiceId service : servicesByImage.getOrDefault(image, Set.of())) {
      guarded = guarded.blocked(builtServices.get(service));
    }
    return site.partial() && !registries.isEmpty()
        ? guarded.blocked(
            registries.first()
                + " may name its registry; write the whole name, or the first digest by hand")
        : guarded;
  }
}
