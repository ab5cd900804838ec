package io.github.dockerdigest.sites;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.dockerdigest.image.Digest;
import java.util.List;
import java.util.stream.Collectors;

/** A file's text, in which OLD and NEW stand for two digests. */
public record Sample(String name, String text) {
  static final Digest OLD = Digest.of("old");
  public static final Digest NEW = Digest.of("new");

  public Source source() {
    return Source.decode(text.replace("OLD", OLD.toString()).getBytes(UTF_8)).orElseThrow();
  }

  public List<Site> sites() {
    return FileKind.of(name).orElseThrow().sitesIn(source());
  }

  /** What `pin --add` does with each site: {@code 3 nginx:1.27}, or {@code 3 skipped: why}. */
  List<String> findings() {
    Source source = source();
    return sites().stream()
        .map(site -> source.lineAt(site.slot().start()) + " " + fate(site))
        .toList();
  }

  /** The text after `pin --add`, where every tag points at NEW. */
  String pinned() {
    return pinAll(source(), sites())
        .text()
        .replace(OLD.toString(), "OLD")
        .replace(NEW.toString(), "NEW");
  }

  public static Source pinAll(Source source, List<Site> sites) {
    return source.with(
        sites.stream()
            .filter(site -> site.followed().isPresent())
            .collect(Collectors.toMap(site -> site, site -> NEW)));
  }

  private static String fate(Site site) {
    if (site.fault() != null) {
      return "fails: " + site.fault().kind();
    }
    return site.followed()
        .map(image -> image.tagOnly().orElseThrow().familiar())
        .orElseGet(() -> "skipped: " + site.obstacle().replaceFirst(";.*", ""));
  }
}
