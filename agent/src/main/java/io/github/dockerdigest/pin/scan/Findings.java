package io.github.dockerdigest.pin.scan;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.image.Reference;
import java.util.ArrayList;
import java.util.BitSet;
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
 * Collects the values that a file format's finder, such as {@link YamlFinder}, reports about one
 * file, and turns each into an {@link Occurrence}. A reference with a digest is recognised
 * anywhere. A name without one counts only in a context that is known to hold an image.
 *
 * <p>Every digest outside a comment ends up in an occurrence, even if the finder did not recognise
 * it.
 */
final class Findings {
  /** How strongly a value's context shows that it is an image. */
  enum Context {
    /** The format allows nothing but an image here. */
    CERTAIN,
    /** Without a tag, the value could also be a picture, a machine image or a build context. */
    LIKELY,
    /**
     * Like {@link #CERTAIN}, but Podman looks up a short name in the host's own list of registries.
     */
    PODMAN,
    /**
     * Like {@link #LIKELY}, and the value is a Puppet resource's title, which other resources may
     * refer to.
     */
    TITLE
  }

  /** Appended to a value that is only the start of an expression. */
  static final String AND_MORE = "…";

  private static final String COMPUTED = "it contains a variable or a template";
  private static final String SHORT_NAME =
      "Podman may find it in another registry than Docker Hub; write the whole name";
  private static final Pattern VARIABLE = Pattern.compile("[$%]|\\{[{%]|" + AND_MORE);
  private static final Pattern WRAPPED =
      Pattern.compile("(?:docker://|[\\w-]++=|[A-Z][\\w:]*+\\[['\"]?)?([\\w.:/@-]++)(?:['\"]?])?");
  private static final Pattern ANY_PIN =
      Pattern.compile("(?<![\\w.:/-])[\\w.:/-]*+@sha(?:256|384|512):[0-9a-f]{64,}");
  private static final Pattern SEPARATE_DIGEST =
      Pattern.compile("(?i:digest)['\"]? *+: *+['\"]?(sha(?:256|384|512):[0-9a-f]{64,})");
  private static final Pattern ANY_DIGEST =
      Pattern.compile("(?:sha|SHA)(?:256|384|512):[0-9a-fA-F]{64,}+|(?<=@)sha\\d{1,3}:[0-9a-f]++");
  private static final Pattern NO_LETTERS = Pattern.compile("[0-9:./-]*");

  private final SourceFile source;
  private final Map<Integer, Occurrence> occurrences = new HashMap<>();
  private final Set<Integer> claimed = new HashSet<>();
  private final List<Span> otherText = new ArrayList<>();
  private final Map<Reference, String> unpinned = new HashMap<>();
  private final BitSet ignored = new BitSet();
  private @Nullable String allUnpinned;
  private boolean failed;

  Findings(SourceFile source) {
    this.source = source;
  }

  static boolean hasDigest(String text) {
    return (text.contains("sha") || text.contains("SHA")) && ANY_DIGEST.matcher(text).find();
  }

  /** Marks a comment or an exempt instruction, whose digests are not reported. */
  void ignore(int start, int end) {
    ignored.set(start, end);
  }

  /** Reports any value outside a comment, in case it contains a digest. */
  void text(Span value) {
    if (value.text().contains("@sha")) {
      otherText.add(value);
    }
  }

  void image(Span name, Context context) {
    image(name, context, null);
  }

  /**
   * Reports an image name. If {@code keepUnpinnedReason} is set, it is the reason not to add a
   * digest.
   */
  void image(Span value, Context context, @Nullable String keepUnpinnedReason) {
    claimed.add(value.start());
    Span name = value.text().startsWith("docker://") ? value.from("docker://".length()) : value;
    String text = name.text();
    boolean certain = context == Context.CERTAIN || context == Context.PODMAN;
    boolean partial =
        (context == Context.LIKELY || context == Context.PODMAN) && !Occurrence.hasRegistry(text);
    if (VARIABLE.matcher(text).find()) {
      skip(value, COMPUTED);
    } else if (text.contains("@sha") && text.chars().noneMatch(Character::isWhitespace)) {
      pin(text, name, partial);
    } else if (certain || (Occurrence.hasTag(text) && !NO_LETTERS.matcher(text).matches())) {
      Optional<Reference> image = Reference.tryParse(text);
      if (image.isPresent()) {
        Occurrence occurrence =
            Occurrence.unpinned(name, image.get(), context == Context.TITLE)
                .skipFor(keepUnpinnedReason);
        add(
            partial
                ? occurrence.asPartial().skipFor(context == Context.PODMAN ? SHORT_NAME : null)
                : occurrence);
      } else if (certain) {
        skip(value, "it is not an image reference");
      } else {
        claimed.remove(value.start());
      }
    }
  }

  /**
   * Reports a reference that is {@code joined} from several values. The last value may end in a
   * digest.
   *
   * @param partial whether the registry is assumed rather than written
   */
  void split(String joined, List<Span> parts, boolean partial) {
    parts.forEach(part -> claimed.add(part.start()));
    Span last = parts.get(parts.size() - 1);
    if (VARIABLE.matcher(joined).find()) {
      add(Occurrence.skipped(joined, last, COMPUTED));
    } else if (joined.matches(".*@[0-9a-f]{64}")) {
      add(
          Occurrence.skipped(
              joined, last, "its digest has no sha256: before it; write tag@sha256:… as the tag"));
    } else if (joined.contains("@sha")) {
      pin(joined, last, partial);
    } else {
      Reference.tryParse(joined)
          .map(image -> Occurrence.unpinned(last, image, false))
          .map(
              occurrence ->
                  occurrence.skipFor(
                      "its name and tag are in separate keys; write the first digest by hand"))
          .ifPresent(this::add);
    }
  }

  /** Reports values that form a reference, if it is unclear which image they name. */
  void ambiguous(List<Span> parts, String reason) {
    parts.forEach(part -> claimed.add(part.start()));
    Span holder =
        parts.stream().filter(part -> hasDigest(part.text())).findFirst().orElse(parts.get(0));
    add(Occurrence.skipped(parts.get(0).text(), holder, reason));
  }

  /** No digest may be added to this name, anywhere in this file. */
  void keepUnpinned(String name, String reason) {
    Reference.tryParse(name).ifPresent(image -> unpinned.put(image, reason));
  }

  /** No digest may be added anywhere in this file. */
  void keepUnpinned(String reason) {
    allUnpinned = reason;
  }

  /**
   * Reports text, such as a script, whose digests are listed as skipped because their use is
   * unknown.
   */
  void freeText(Span text) {
    for (Matcher pin = ANY_PIN.matcher(text.text()); pin.find(); ) {
      add(Occurrence.skipped(text.part(pin.start(), pin.end()), "it is part of a longer text"));
    }
  }

  /**
   * Reports digests that have their own key as skipped. For files in which the neighbouring keys
   * cannot be read.
   */
  void separateDigests(String reason) {
    SEPARATE_DIGEST
        .matcher(source.text())
        .results()
        .forEach(found -> skip(Span.in(source.text(), found.start(1), found.end(1)), reason));
  }

  void skip(Span value, String reason) {
    claimed.add(value.start());
    add(Occurrence.skipped(value, reason));
  }

  /**
   * Reports that the file cannot be parsed. Nothing in it is edited, and the run fails if it has
   * digests.
   */
  void unreadable(int offset, String why) {
    Span position = new Span(offset, "");
    occurrences.remove(offset);
    keepUnpinned(why);
    failed = ANY_PIN.matcher(source.text()).find() || SEPARATE_DIGEST.matcher(source.text()).find();
    add(
        failed
            ? Occurrence.broken(
                "",
                position,
                new AgentException(
                    ErrorCode.INVALID_VALUE,
                    why + "; or exempt the file with the comment `docker-digest: ignore-file`"))
            : Occurrence.skipped(position, why));
  }

  /** In the order of the file. */
  List<Occurrence> occurrences() {
    otherText.stream().filter(value -> !claimed.contains(value.start())).forEach(this::pinsIn);
    List<Occurrence> found = new ArrayList<>(occurrences.values());
    found.removeIf(
        occurrence -> source.isExempt(occurrence.slot().start()) && !isFileError(occurrence));
    if (failed) {
      found.removeIf(occurrence -> occurrence.error() == null);
    } else {
      found.addAll(otherDigests(found));
    }
    return found.stream()
        .map(
            occurrence ->
                occurrence.isUnpinned()
                    ? occurrence.skipFor(whyUnpinned(requireNonNull(occurrence.image())))
                    : occurrence)
        .sorted(Occurrence.BY_POSITION)
        .toList();
  }

  /**
   * A {@code docker-digest: ignore} comment on the line of a syntax error must not hide the pins on
   * other lines.
   */
  private static boolean isFileError(Occurrence occurrence) {
    return occurrence.error() != null && occurrence.slot().text().isEmpty();
  }

  /**
   * Returns the digests that no occurrence covers. An occurrence covers only the first line of its
   * digest's text.
   */
  private List<Occurrence> otherDigests(List<Occurrence> found) {
    BitSet covered = (BitSet) ignored.clone();
    for (Occurrence occurrence : found) {
      Span slot = occurrence.slot();
      int lineEnd = source.line(source.lineAt(slot.start())).end();
      covered.set(slot.start(), Math.max(slot.start(), Math.min(slot.end(), lineEnd)));
    }
    return ANY_DIGEST
        .matcher(source.text())
        .results()
        .filter(digest -> !covered.get(digest.start()) && !source.isExempt(digest.start()))
        .map(
            digest ->
                Occurrence.skipped(
                    Span.in(source.text(), digest.start(), digest.end()),
                    "this digest has no name and tag; to have it updated, write"
                        + " name:tag@digest"))
        .toList();
  }

  private @Nullable String whyUnpinned(Reference image) {
    return image.repository().host().equals("localhost")
        ? "Podman gives such names to images that are built on the host"
        : unpinned.getOrDefault(image, allUnpinned);
  }

  private void pinsIn(Span value) {
    Matcher whole = WRAPPED.matcher(value.text());
    if (whole.matches() && Reference.tryParse(whole.group(1)).isPresent()) {
      pin(
          whole.group(1),
          value.part(whole.start(1), whole.end(1)),
          !Occurrence.hasRegistry(whole.group(1)));
    } else {
      freeText(value);
    }
  }

  private void pin(String reference, Span holder, boolean partial) {
    try {
      Reference image = Reference.parse(reference);
      Occurrence occurrence = Occurrence.pin(image, holder.from(holder.text().indexOf('@') + 1));
      add(
          (partial ? occurrence.asPartial() : occurrence)
              .skipFor(
                  image.tag() == null ? "it has no tag to follow; write name:tag@digest" : null));
    } catch (AgentException invalid) {
      add(Occurrence.broken(reference, holder, invalid));
    }
  }

  /**
   * A YAML alias can report one value several times. The value is skipped if any report skips it.
   */
  private void add(Occurrence occurrence) {
    occurrences.merge(
        occurrence.slot().start(),
        occurrence,
        (earlier, later) ->
            earlier.skipFor(
                later.editable().isPresent() && !later.editable().equals(earlier.editable())
                    ? "several images share it"
                    : later.skipReason()));
  }
}
