package io.github.dockerdigest.pin;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.sites.Source;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** Puppet resources that are referred to by title, which a new digest in the title would break. */
final class Titles {
  private static final Pattern REFERENCE =
      Pattern.compile("(?:Docker_image_digest|Docker::Image)\\[([^\\]]{1,2000})]");
  private static final Pattern NAME = Pattern.compile("[\\w.:/@-]+");

  private final Set<Reference> referredTo = ConcurrentHashMap.newKeySet();

  void collect(Source source) {
    if (source.text().contains("Docker")) {
      REFERENCE
          .matcher(source.text())
          .results()
          .flatMap(reference -> NAME.matcher(reference.group(1)).results())
          .forEach(name -> Reference.tryParse(name.group()).ifPresent(referredTo::add));
    }
  }

  Document guard(Document document) {
    String reason = "other resources refer to this title; write the first digest by hand, in all";
    return document.mapping(
        site -> site.title() && referredTo.contains(site.image()) ? site.blocked(reason) : site);
  }
}
