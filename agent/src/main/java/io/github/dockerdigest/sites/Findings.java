package io.github.dockerdigest.sites;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.image.Reference;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Turns what a finder saw in one file into sites. A pin shows by its form what it is, wherever it
 * stands. A bare name does not, so it counts only in a place that is known to hold an image.
 *
 * <p>Each digest outside a comment ends up in a site, whatever the finder made of it.
 */
final class Findings {
  /** How much a place says about the name in it. */
  enum Place {
    /** The format allows nothing but an image here. */
    CERTAIN,
    /** It may also be a picture, a machine image or a build context, unless it has a tag. */
    LIKELY,
    /** As certain, but Podman looks a name without a registry up in the host's own list. */
    PODMAN,
    /** As likely, and other resources may refer to it by this text. */
    TITLE
  }

  /** Ends a word that is only the start of an expression. */
  static final String AND_MORE = "…";

  private static final String COMPUTED = "it holds a variable or a template";
  private static final String SHORT_NAME =
      "Podman may find it in another registry than Docker Hub; write the whole name";
  private static final Pattern VARIABLE = Pattern.compile("[$%]|\\{[{%]|" + AND_MORE);
  private static final Pattern WRAPPED =
      Pattern.compile("(?:docker://|[\\w-]++=|[A-Z][\\w:]*+\\[['\"]?)?([\\w.:/@-]++)(?:['\"]?])?");
  private static final Pattern ANY_PIN =
      Pattern.compile("(?<![\\w.:/-])[\\w.:/-]*+@sha(?:256|384|512):[0-9a-f]{64,}");
  private static final Pattern LONE_DIGEST =
      Pattern.compile("(?i:digest)['\"]? *+: *+['\"]?(sha(?:256|384|512):[0-9a-f]{64,})");
  private static final Pattern ANY_DIGEST =
      Pattern.compile("(?:sha|SHA)(?:256|384|512):[0-9a-fA-F]{64,}+|(?<=@)sha\\d{1,3}:[0-9a-f]++");
  private static final Pattern NO_LETTERS = Pattern.compile("[0-9:./-]*");

  private final Source source;
  private final Map<Integer, Site> sites = new HashMap<>();
  private final Set<Integer> claimed = new HashSet<>();
  private final List<Word> otherText = new ArrayList<>();
  private final Map<Reference, String> bare = new HashMap<>();
  private final BitSet ignored = new BitSet();
  private @Nullable String allBare;
  private boolean failed;

  Findings(Source source) {
    this.source = source;
  }

  static boolean hasDigest(String text) {
    return (text.contains("sha") || text.contains("SHA")) && ANY_DIGEST.matcher(text).find();
  }

  /** A comment, or an exempt instruction: its digests are not listed. */
  void ignore(int start, int end) {
    ignored.set(start, end);
  }

  /** Any value that is not a comment. */
  void text(Word value) {
    if (value.text().contains("@sha")) {
      otherText.add(value);
    }
  }

  void image(Word name, Place place) {
    image(name, place, null);
  }

  /** {@code keptBare} is why no digest may be added here. */
  void image(Word value, Place place, @Nullable String keptBare) {
    claimed.add(value.start());
    Word name = value.text().startsWith("docker://") ? value.from("docker://".length()) : value;
    String text = name.text();
    boolean certain = place == Place.CERTAIN || place == Place.PODMAN;
    boolean partial = (place == Place.LIKELY || place == Place.PODMAN) && !Site.hasRegistry(text);
    if (VARIABLE.matcher(text).find()) {
      skip(value, COMPUTED);
    } else if (text.contains("@sha") && text.chars().noneMatch(Character::isWhitespace)) {
      pin(text, name, partial);
    } else if (certain || (Site.hasTag(text) && !NO_LETTERS.matcher(text).matches())) {
      Optional<Reference> image = Reference.tryParse(text);
      if (image.isPresent()) {
        Site site = Site.bare(name, image.get(), place == Place.TITLE).blocked(keptBare);
        add(partial ? site.asPartial().blocked(place == Place.PODMAN ? SHORT_NAME : null) : site);
      } else if (certain) {
        skip(value, "it is not an image reference");
      } else {
        claimed.remove(value.start());
      }
    }
  }

  /**
   * A reference that is {@code joined} from several values, of which the last may end in a digest.
   *
   * @param partial whether its registry is only presumed
   */
  void split(String joined, List<Word> parts, boolean partial) {
    parts.forEach(part -> claimed.add(part.start()));
    Word last = parts.get(parts.size() - 1);
    if (VARIABLE.matcher(joined).find()) {
      add(Site.skipped(joined, last, COMPUTED));
    } else if (joined.matches(".*@[0-9a-f]{64}")) {
      add(
          Site.skipped(
              joined, last, "its digest has no sha256: before it; write tag@sha256:… as the tag"));
    } else if (joined.contains("@sha")) {
      pin(joined, last, partial);
    } else {
      Reference.tryParse(joined)
          .map(image -> Site.bare(last, image, false))
          .map(site -> site.blocked("its name and tag are apart; write the first digest by hand"))
          .ifPresent(this::add);
    }
  }

  /** The same, if it is unclear which image the parts name. */
  void ambiguous(List<Word> parts, String reason) {
    parts.forEach(part -> claimed.add(part.start()));
    Word holder =
        parts.stream().filter(part -> hasDigest(part.text())).findFirst().orElse(parts.get(0));
    add(Site.skipped(parts.get(0).text(), holder, reason));
  }

  /** No digest may be added to this name, anywhere in this file. */
  void keepBare(String name, String reason) {
    Reference.tryParse(name).ifPresent(image -> bare.put(image, reason));
  }

  /** No digest may be added anywhere in this file. */
  void keepBare(String reason) {
    allBare = reason;
  }

  /** Text whose pins are listed and never edited: what it does with them is not known. */
  void prose(Word text) {
    for (Matcher pin = ANY_PIN.matcher(text.text()); pin.find(); ) {
      add(Site.skipped(text.part(pin.start(), pin.end()), "it is part of a longer text"));
    }
  }

  /** Lists the digests that have a key of their own, where the keys beside them cannot be read. */
  void loneDigests(String reason) {
    LONE_DIGEST
        .matcher(source.text())
        .results()
        .forEach(found -> skip(Word.in(source.text(), found.start(1), found.end(1)), reason));
  }

  void skip(Word value, String reason) {
    claimed.add(value.start());
    add(Site.skipped(value, reason));
  }

  /** The file cannot be understood, so none of it is edited. That fails the run if it has pins. */
  void unreadable(int offset, String why) {
    Word place = new Word(offset, "");
    sites.remove(offset);
    keepBare(why);
    failed = ANY_PIN.matcher(source.text()).find() || LONE_DIGEST.matcher(source.text()).find();
    add(
        failed
            ? Site.broken(
                "",
                place,
                new AgentException(
                    ErrorKind.CONFIG,
                    why + "; or exempt the file with the comment `docker-digest: ignore-file`"))
            : Site.skipped(place, why));
  }

  /** In the order of the file. */
  List<Site> sites() {
    otherText.stream().filter(value -> !claimed.contains(value.start())).forEach(this::pinsIn);
    List<Site> found = new ArrayList<>(sites.values());
    found.removeIf(site -> source.isExempt(site.slot().start()) && !isFileFault(site));
    if (failed) {
      found.removeIf(site -> site.fault() == null);
    } else {
      found.addAll(otherDigests(found));
    }
    return found.stream()
        .map(site -> site.isBare() ? site.blocked(whyBare(requireNonNull(site.image()))) : site)
        .sorted(Comparator.comparingInt(site -> site.slot().start()))
        .toList();
  }

  /** A marker on the line of a syntax error must not hide the pins on other lines. */
  private static boolean isFileFault(Site site) {
    return site.fault() != null && site.slot().text().isEmpty();
  }

  /** A site accounts for the digests in its slot, on the line that is reported for it. */
  private List<Site> otherDigests(List<Site> found) {
    BitSet covered = (BitSet) ignored.clone();
    for (Site site : found) {
      Word slot = site.slot();
      int lineEnd = source.line(source.lineAt(slot.start())).end();
      covered.set(slot.start(), Math.max(slot.start(), Math.min(slot.end(), lineEnd)));
    }
    return ANY_DIGEST
        .matcher(source.text())
        .results()
        .filter(digest -> !covered.get(digest.start()) && !source.isExempt(digest.start()))
        .map(
            digest ->
                Site.skipped(
                    Word.in(source.text(), digest.start(), digest.end()),
                    "no name and tag go with this digest; to have it updated, write"
                        + " name:tag@digest"))
        .toList();
  }

  private @Nullable String whyBare(Reference image) {
    return image.repository().host().equals("localhost")
        ? "Podman gives such names to images that are built on the host"
        : bare.getOrDefault(image, allBare);
  }

  private void pinsIn(Word value) {
    Matcher whole = WRAPPED.matcher(value.text());
    if (whole.matches() && Reference.tryParse(whole.group(1)).isPresent()) {
      pin(
          whole.group(1),
          value.part(whole.start(1), whole.end(1)),
          !Site.hasRegistry(whole.group(1)));
    } else {
      prose(value);
    }
  }

  private void pin(String reference, Word holder, boolean partial) {
    try {
      Reference image = Reference.parse(reference);
      Site site = Site.pin(image, holder.from(holder.text().indexOf('@') + 1));
      add(
          (partial ? site.asPartial() : site)
              .blocked(
                  image.tag() == null ? "it has no tag to follow; write name:tag@digest" : null));
    } catch (AgentException invalid) {
      add(Site.broken(reference, holder, invalid));
    }
  }

  /** A YAML anchor brings one value to several places. Any objection to it stands. */
  private void add(Site site) {
    sites.merge(
        site.slot().start(),
        site,
        (earlier, later) ->
            earlier.blocked(
                later.followed().isPresent() && !later.followed().equals(earlier.followed())
                    ? "several images share it"
                    : later.obstacle()));
  }
}
