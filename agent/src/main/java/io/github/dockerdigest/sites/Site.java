package io.github.dockerdigest.sites;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Reference;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A place in a file that names an image.
 *
 * @param name the text, where it is no reference
 * @param image null where the text is no usable reference
 * @param slot the digest that is there, or the empty place for one
 * @param lead what must be written before a new digest
 * @param obstacle why this place is left alone
 * @param fault why this place fails the run
 * @param title whether the name is also the title of a Puppet resource
 * @param partial whether the name may be completed or replaced elsewhere, as with a registry
 */
public record Site(
    String name,
    @Nullable Reference image,
    Word slot,
    String lead,
    @Nullable String obstacle,
    @Nullable AgentException fault,
    boolean title,
    boolean partial) {

  static final String BUILT = "it is built here";
  static final String NEVER_PULLED = "it is never pulled";
  static final String FOUND_BY_NAME =
      "its workloads are found by this name; put the digest in ensure";

  static Site pin(Reference image, Word digest) {
    return new Site("", image, digest, "", null, null, false, false);
  }

  static Site bare(Word name, Reference image, boolean title) {
    String lead = hasTag(name.text()) ? "@" : ":" + image.tag() + "@";
    return new Site("", image, new Word(name.end(), ""), lead, null, null, title, false);
  }

  static Site skipped(Word text, String obstacle) {
    return skipped(text.text(), text, obstacle);
  }

  /** {@code name} was put together, so it is not the text at {@code place}. */
  static Site skipped(String name, Word place, String obstacle) {
    return new Site(shown(name), null, place, "", obstacle, null, false, false);
  }

  static Site broken(String name, Word place, AgentException fault) {
    return new Site(shown(name), null, place, "", null, fault, false, false);
  }

  static boolean hasTag(String name) {
    return name.lastIndexOf(':') > name.lastIndexOf('/');
  }

  static boolean hasRegistry(String name) {
    return name.matches("(?s)(?:[^/]*[.:][^/]*|localhost)/.*");
  }

  public Site asPartial() {
    return new Site(name, image, slot, lead, obstacle, fault, title, true);
  }

  public Site blocked(@Nullable String reason) {
    return reason == null || obstacle != null
        ? this
        : new Site(name, image, slot, lead, reason, fault, title, partial);
  }

  public boolean isBare() {
    return image != null && image.digest() == null;
  }

  /** Whether the reason to keep this name bare holds in other files too. */
  public boolean bindsOtherFiles() {
    return isBare()
        && Stream.of(BUILT, NEVER_PULLED, FOUND_BY_NAME).anyMatch(why -> why.equals(obstacle));
  }

  /** The reference, where this place may be edited. */
  public Optional<Reference> followed() {
    return obstacle == null ? Optional.ofNullable(image) : Optional.empty();
  }

  /** A key that ends in {@code image} may hold a signed URL. */
  private static String shown(String typed) {
    int query = typed.contains("://") ? typed.indexOf('?') : -1;
    return Text.printable(Reference.asTyped(query < 0 ? typed : typed.substring(0, query)));
  }
}
