package io.github.dockerdigest.pin.scan;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.spec.UpdatePolicy;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A place in a file that names an image, and how the {@code pin} command may edit it.
 *
 * @param name the text to report, if it is not a valid reference
 * @param image null if the text is not a valid reference
 * @param slot the existing digest, or the empty span at which one would be inserted
 * @param prefix the text to insert before a new digest, such as {@code :latest@}
 * @param skipReason the reason not to edit this place
 * @param error the error with which this place fails the run
 * @param isPuppetTitle whether the name is also the title of a Puppet resource
 * @param registryUncertain whether another file or key may add a registry to the name, or replace
 *     it
 * @param tag null if the tag cannot be changed
 * @param tagOnly whether only the tag may be edited, because the file has no safe place to add a
 *     digest
 * @param commentOptions the options, such as {@code track}, that a {@link TrackComment} sets for
 *     this reference
 */
public record Occurrence(
    String name,
    @Nullable Reference image,
    Span slot,
    String prefix,
    @Nullable String skipReason,
    @Nullable AgentException error,
    boolean isPuppetTitle,
    boolean registryUncertain,
    @Nullable TagSlot tag,
    boolean tagOnly,
    UpdatePolicy commentOptions) {

  static final Comparator<Occurrence> BY_POSITION =
      Comparator.comparingInt(occurrence -> occurrence.slot().start());

  static final String BUILT = "it is built here";
  static final String NEVER_PULLED = "it is never pulled";
  static final String FOUND_BY_NAME =
      "its containers and services are matched by this name; put the digest in ensure";

  private static final String SEPARATE_KEYS =
      "its name and tag are in separate keys; add an empty digest key if the template reads one,"
          + " or write the first digest by hand";

  static Occurrence of(Reference image, Span slot, String prefix, boolean isPuppetTitle) {
    return new Occurrence(
        "", image, slot, prefix, null, null, isPuppetTitle, false, null, false, UpdatePolicy.EMPTY);
  }

  static Occurrence skipped(Span text, String skipReason) {
    return skipped(text.text(), text, skipReason);
  }

  /**
   * Creates a skipped occurrence for a {@code name} that was joined from several values, and so is
   * not the text at {@code place}.
   */
  static Occurrence skipped(String name, Span place, String skipReason) {
    return new Occurrence(
        printable(name),
        null,
        place,
        "",
        skipReason,
        null,
        false,
        false,
        null,
        false,
        UpdatePolicy.EMPTY);
  }

  static Occurrence broken(String name, Span place, AgentException error) {
    return new Occurrence(
        printable(name),
        null,
        place,
        "",
        null,
        error,
        false,
        false,
        null,
        false,
        UpdatePolicy.EMPTY);
  }

  static boolean hasTag(String name) {
    return name.lastIndexOf(':') > name.lastIndexOf('/');
  }

  static boolean hasRegistry(String name) {
    return name.matches("(?s)(?:[^/.:]*+[.:][^/]*+|localhost)/.*");
  }

  public Occurrence withUncertainRegistry() {
    return new Occurrence(
        name,
        image,
        slot,
        prefix,
        skipReason,
        error,
        isPuppetTitle,
        true,
        tag,
        tagOnly,
        commentOptions);
  }

  Occurrence withTag(@Nullable TagSlot place) {
    return new Occurrence(
        name,
        image,
        slot,
        prefix,
        skipReason,
        error,
        isPuppetTitle,
        registryUncertain,
        place,
        tagOnly,
        commentOptions);
  }

  Occurrence asTagOnly() {
    return new Occurrence(
        name,
        image,
        slot,
        prefix,
        skipReason,
        error,
        isPuppetTitle,
        registryUncertain,
        tag,
        true,
        commentOptions);
  }

  public Occurrence withComment(UpdatePolicy keys) {
    return new Occurrence(
        name,
        image,
        slot,
        prefix,
        skipReason,
        error,
        isPuppetTitle,
        registryUncertain,
        tag,
        tagOnly,
        keys.over(commentOptions));
  }

  public Occurrence skipFor(@Nullable String reason) {
    return reason == null || skipReason != null
        ? this
        : new Occurrence(
            name,
            image,
            slot,
            prefix,
            reason,
            error,
            isPuppetTitle,
            registryUncertain,
            tag,
            tagOnly,
            commentOptions);
  }

  public boolean isUnpinned() {
    return image != null && image.digest() == null;
  }

  /** Whether the reason not to add a digest also applies to the same name in other files. */
  public boolean appliesToOtherFiles() {
    return isUnpinned()
        && Stream.of(BUILT, NEVER_PULLED, FOUND_BY_NAME).anyMatch(why -> why.equals(skipReason));
  }

  /** The reference, if a digest may be written here. */
  public Optional<Reference> editable() {
    return whyNoDigest() == null ? Optional.ofNullable(image) : Optional.empty();
  }

  public @Nullable String whyNoDigest() {
    return skipReason == null && tagOnly ? SEPARATE_KEYS : skipReason;
  }

  /** The replacements that write a new tag, a new digest or both. */
  public Map<Span, String> edits(@Nullable String newTag, @Nullable Digest newDigest) {
    Map<Span, String> edits = new HashMap<>();
    if (newDigest != null) {
      edits.put(slot, prefix + newDigest);
    }
    if (newTag != null) {
      TagSlot place = requireNonNull(tag);
      boolean digestFollows = newDigest != null && slot.start() == place.span().end();
      edits.put(place.span(), digestFollows ? newTag : place.spell(newTag));
    }
    return edits;
  }

  /** Removes a URL's query, because a key that ends in {@code image} may hold a signed URL. */
  private static String printable(String typed) {
    int query = typed.contains("://") ? typed.indexOf('?') : -1;
    return Text.printable(Reference.asTyped(query < 0 ? typed : typed.substring(0, query)));
  }
}
