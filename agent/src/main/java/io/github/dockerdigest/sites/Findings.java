package io.github.dockerdigest.sites;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Failure;
import io.github.dockerdigest.image.Reference;
import java.util.ArrayList;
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
 */
final class Findings {
  /** How much a place says about the name in it. */
  enum Place {
    /** The format allows nothing but an image here. */
    CERTAIN,
    /** It may also be a picture, a machine image or a build context, unless it has a tag. */
    LIKELY,
    /** As likely, and other resources may refer to it by this text. */
    TITLE
  }

  /** Ends a word that is only the start of an expression. */
  static final String AND_MORE = "…";

  private static final String COMPUTED = "it holds a variable or a template";
  private static final Pattern VARIABLE = Pattern.compile("[$%]|\\{[{%]|" + AND_MORE);
  private static final Pattern WRAPPED =
      Pattern.compile("(?:docker://|[\\w-]++=|[A-Z][\\w:]*+\\[['\"]?)?([\\w.:/@-]++)(?:['\"]?])?");
  private static final Pattern ANY_PIN =
      Pattern.compile("(?<![\\w.:/-])[\\w.:/-]*+@sha(?:256|384|512):[0-9a-f]{64,}");
  private static final Pattern LONE_DIGEST =
      Pattern.compile("(?i:digest)['\"]? *+: *+['\"]?(sha(?:256|384|512):[0-9a-f]{64,})");
  private static final Pattern NO_LETTERS = Pattern.compile("[0-9:./-]*");

  private final Source source;
  private final Map<Integer, Site> sites = new HashMap<>();
  private final Set<Integer> claimed = new HashSet<>();
  private final List<Word> otherText = new ArrayList<>();
  private final Map<Reference, String> bare = new HashMap<>();
  private @Nullable String allBare;

  Findings(Source source) {
    this.source = source;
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
    if (VARIABLE.matcher(text).find()) {
      skip(value, COMPUTED);
    } else if (text.contains("@sha") && text.chars().noneMatch(Character::isWhitespace)) {
      pin(text, name);
    } else if (place == Place.CERTAIN
        || (Site.hasTag(text) && !NO_LETTERS.matcher(text).matches())) {
      Optional<Reference> image = Reference.tryParse(text);
      if (image.isPresent()) {
        add(Site.bare(name, image.get(), place == Place.TITLE).blocked(keptBare));
      } else if (place == Place.CERTAIN) {
        skip(value, "it is not an image reference");
      } else {
        claimed.remove(value.start());
      }
    }
  }

  /**
   * A reference that is {@code joined} from several values, of which the last may end in a digest.
   */
  void split(String joined, List<Word> parts) {
    parts.forEach(part -> claimed.add(part.start()));
    Word last = parts.get(parts.size() - 1);
    if (VARIABLE.matcher(joined).find()) {
      add(Site.skipped(new Word(last.start(), joined), COMPUTED));
    } else if (joined.contains("@sha")) {
      pin(joined, last);
    } else {
      Reference.tryParse(joined)
          .map(image -> Site.bare(last, image, false))
          .map(site -> site.blocked("its name and tag are apart; write the first digest by hand"))
          .ifPresent(this::add);
    }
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

  /** The file cannot be read from here on. That is a failure where pins would go stale unseen. */
  void unreadable(int offset, String why) {
    Word place = new Word(offset, "");
    add(
        ANY_PIN.matcher(source.text()).find() || LONE_DIGEST.matcher(source.text()).find()
            ? Site.broken(
                place,
                new Failure(
                    ErrorKind.CONFIG,
                    why + "; mend it, or exempt it with the comment `docker-digest: ignore-file`"))
            : Site.skipped(place, why));
  }

  /** In the order of the file. */
  List<Site> sites() {
    otherText.stream().filter(value -> !claimed.contains(value.start())).forEach(this::pinsIn);
    return sites.values().stream()
        .filter(site -> !source.isExempt(site.slot().start()))
        .map(site -> site.isBare() ? site.blocked(whyBare(requireNonNull(site.image()))) : site)
        .sorted(Comparator.comparingInt(site -> site.slot().start()))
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
      pin(whole.group(1), value.part(whole.start(1), whole.end(1)));
    } else {
      prose(value);
    }
  }

  private void pin(String reference, Word holder) {
    try {
      Reference image = Reference.parse(reference);
      Site site = Site.pin(image, holder.from(holder.text().indexOf('@') + 1));
      add(
          site.blocked(
              image.tag() == null ? "it has no tag to follow; write name:tag@digest" : null));
    } catch (Failure invalid) {
      add(Site.broken(new Word(holder.start(), reference), invalid));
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
