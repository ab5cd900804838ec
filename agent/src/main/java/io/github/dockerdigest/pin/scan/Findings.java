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
 * anywhere. A name without a digest ("unpinned") counts only in a context that is known to hold an
 * image. A skipped occurrence is listed with a reason, and is not edited.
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

  /** The offsets of the values that a finder has already reported as an image or as skipped. */
  private final Set<Integer> claimed = new HashSet<>();

  private final List<Span> otherText = new ArrayList<>();
  private final Map<Reference, String> unpinned = new HashMap<>();
  private final ReferenceParts parts;
  private final BitSet ignored = new BitSet();
  private final boolean mayHaveComments;

  /** The reason not to add any digest in this file, if there is one. */
  private @Nullable String allUnpinned;

  private boolean failed;

  Findings(SourceFile source) {
    this.source = source;
    this.parts = new ReferenceParts(source);
    this.mayHaveComments = TrackComment.mayBeIn(source.text());
  }

  static boolean hasDigest(String text) {
    return (text.contains("sha") || text.contains("SHA")) && ANY_DIGEST.matcher(text).find();
  }

  /**
   * Marks a comment or an instruction with {@code docker-digest: ignore}. Its digests are not
   * reported.
   */
  void ignore(int start, int end) {
    ignored.set(start, end);
  }

  /**
   * Reports any value outside a comment, in case it contains a digest or a {@link TrackComment}
   * marks it as an image.
   */
  void text(Span value) {
    if (value.text().contains("@sha") || (mayHaveComments && value.text().contains(":"))) {
      otherText.add(value);
    }
  }

  ReferenceParts parts() {
    return parts;
  }

  void image(Span name, Context context) {
    image(name, context, null);
  }

  /**
   * Reports an image name. If {@code keepUnpinnedReason} is set, it is the reason not to add a
   * digest.
   */
  void image(Span value, Context context, @Nullable String keepUnpinnedReason) {
    Span name = value.text().startsWith("docker://") ? value.from("docker://".length()) : value;
    image(value, WrittenReference.of(name), context, keepUnpinnedReason);
  }

  /** Reports a value that supplies {@code name}, or the end of it. */
  void image(
      Span value, WrittenReference name, Context context, @Nullable String keepUnpinnedReason) {
    claimed.add(value.start());
    String text = name.text();
    boolean certain = context == Context.CERTAIN || context == Context.PODMAN;
    boolean registryUncertain =
        (context == Context.LIKELY || context == Context.PODMAN) && !Occurrence.hasRegistry(text);
    if (VARIABLE.matcher(text).find()) {
      skip(value, COMPUTED);
    } else if (text.contains("@sha") && text.chars().noneMatch(Character::isWhitespace)) {
      pin(name, registryUncertain);
    } else if (certain || (Occurrence.hasTag(text) && !NO_LETTERS.matcher(text).matches())) {
      Optional<Reference> image = Reference.tryParse(text);
      if (image.isPresent()) {
        Occurrence occurrence =
            unpinned(name, image.get(), null, context == Context.TITLE).skipFor(keepUnpinnedReason);
        add(
            registryUncertain
                ? occurrence
                    .withUncertainRegistry()
                    .skipFor(context == Context.PODMAN ? SHORT_NAME : null)
                : occurrence);
      } else if (certain) {
        skip(value, "it is not an image reference");
      } else {
        claimed.remove(value.start());
      }
    }
  }

  /**
   * Reports a reference that is joined from several {@code values}. The last may end in a digest.
   *
   * @param registryUncertain whether the registry is assumed rather than written
   * @param firstDigest where to insert a digest if the reference has none: in an empty value or
   *     after the tag. Null if there is no such place.
   */
  void split(
      WrittenReference written,
      List<Span> values,
      boolean registryUncertain,
      @Nullable Span firstDigest,
      @Nullable String keepUnpinnedReason) {
    values.forEach(value -> claimed.add(value.start()));
    String joined = written.text();
    Span last = written.last();
    if (VARIABLE.matcher(joined).find()) {
      add(Occurrence.skipped(joined, last, COMPUTED), written.parts());
    } else if (joined.matches(".*@[0-9a-f]{64}")) {
      add(
          Occurrence.skipped(
              joined, last, "its digest has no sha256: before it; write tag@sha256:… as the tag"),
          written.parts());
    } else if (joined.contains("@sha")) {
      pin(written, registryUncertain);
    } else {
      Reference.tryParse(joined)
          .filter(image -> !source.isExempt(last.start()))
          .map(image -> unpinned(written, image, firstDigest, false).skipFor(keepUnpinnedReason))
          .map(
              found ->
                  firstDigest == null || !Occurrence.hasTag(joined) ? found.asTagOnly() : found)
          .map(found -> registryUncertain ? found.withUncertainRegistry() : found)
          .ifPresent(this::add);
    }
  }

  /** Reports values that form a reference, if it is unclear which image they name. */
  void ambiguous(List<Span> values, String reason) {
    values.forEach(value -> claimed.add(value.start()));
    Span holder =
        values.stream().filter(value -> hasDigest(value.text())).findFirst().orElse(values.get(0));
    add(Occurrence.skipped(values.get(0).text(), holder, reason), values);
  }

  /** No digest may be added to this name, anywhere in this file. */
  void keepUnpinned(String name, String reason) {
    Reference.tryParse(WrittenReference.withDefault(name))
        .ifPresent(image -> unpinned.put(image, reason));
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
   * digests or tracks a tag.
   */
  void unreadable(int offset, String why) {
    Span position = new Span(offset, "");
    occurrences.remove(offset);
    keepUnpinned(why);
    failed =
        ANY_PIN.matcher(source.text()).find()
            || SEPARATE_DIGEST.matcher(source.text()).find()
            || !TrackComment.in(source, anywhere -> true).isEmpty();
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
    List<TrackComment> comments = failed ? List.of() : TrackComment.in(source, ignored::get);
    for (Span value : otherText) {
      if (!claimed.contains(value.start()) && value.text().contains("@sha")) {
        pinsIn(value);
      }
    }
    comments.forEach(comment -> imagesOn(comment.target()));
    List<Occurrence> found = new ArrayList<>(occurrences.values());
    found.removeIf(
        occurrence -> source.isExempt(occurrence.slot().start()) && !isFileError(occurrence));
    if (failed) {
      found.removeIf(occurrence -> occurrence.error() == null);
    } else {
      found.addAll(otherDigests(found));
    }
    return parts.withComments(found, comments).stream()
        .map(parts::withoutSharedTag)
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
   * Returns the digests that are not part of any occurrence, as skipped. Only the first line of an
   * occurrence counts, so digests on its later lines are returned too.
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

  /**
   * If a {@link TrackComment} applies to a line without a known image, treats the line's values as
   * images.
   */
  private void imagesOn(int line) {
    if (occurrences.values().stream().noneMatch(found -> parts.isOnLine(found, line))) {
      otherText.stream()
          .filter(value -> source.lineAt(value.start()) == line)
          .forEach(value -> image(value, Context.LIKELY));
    }
  }

  private void pinsIn(Span value) {
    Matcher whole = WRAPPED.matcher(value.text());
    WrittenReference written =
        WrittenReference.of(whole.matches() ? value.part(whole.start(1), whole.end(1)) : value);
    if (Reference.tryParse(written.text()).isPresent()) {
      pin(written, !Occurrence.hasRegistry(written.text()));
    } else {
      freeText(value);
    }
  }

  private Occurrence unpinned(
      WrittenReference written, Reference image, @Nullable Span firstDigest, boolean title) {
    Span end = new Span(written.last().end(), "");
    String prefix = Occurrence.hasTag(written.text()) ? "@" : ":" + image.tag() + "@";
    Occurrence occurrence =
        firstDigest == null || firstDigest.equals(end)
            ? Occurrence.of(image, end, prefix, title)
            : Occurrence.of(image, firstDigest, "", title);
    parts.add(occurrence, written.parts());
    return occurrence.withTag(parts.tagOf(written, image));
  }

  private void pin(WrittenReference written, boolean registryUncertain) {
    Span holder = written.last();
    try {
      Reference image = Reference.parse(written.text());
      Occurrence occurrence =
          Occurrence.of(image, holder.from(holder.text().indexOf('@') + 1), "", false)
              .withTag(parts.tagOf(written, image))
              .skipFor(
                  image.tag() == null ? "it has no tag to follow; write name:tag@digest" : null);
      add(registryUncertain ? occurrence.withUncertainRegistry() : occurrence, written.parts());
    } catch (AgentException invalid) {
      add(Occurrence.broken(written.text(), holder, invalid), written.parts());
    }
  }

  private void add(Occurrence occurrence, List<Span> values) {
    parts.add(occurrence, values);
    add(occurrence);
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
                later.skipReason() == null
                        && later.image() != null
                        && !later.image().equals(earlier.image())
                    ? "several images share it"
                    : later.skipReason()));
  }
}
