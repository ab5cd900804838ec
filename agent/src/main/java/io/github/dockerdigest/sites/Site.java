package io.github.dockerdigest.sites;

import io.github.dockerdigest.base.Failure;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Reference;
import java.util.Optional;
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
 */
public record Site(
    String name,
    @Nullable Reference image,
    Word slot,
    String lead,
    @Nullable String obstacle,
    @Nullable Failure fault,
    boolean title) {

  static Site pin(Reference image, Word digest) {
    return new Site("", image, digest, "", null, null, false);
  }

  static Site bare(Word name, Reference image, boolean title) {
    String lead = hasTag(name.text()) ? "@" : ":" + image.tag() + "@";
    return new Site("", image, new Word(name.end(), ""), lead, null, null, title);
  }

  static Site skipped(Word text, String obstacle) {
    return new Site(shown(text), null, text, "", obstacle, null, false);
  }

  static Site broken(Word text, Failure fault) {
    return new Site(shown(text), null, text, "", null, fault, false);
  }

  static boolean hasTag(String name) {
    return name.lastIndexOf(':') > name.lastIndexOf('/');
  }

  public Site blocked(@Nullable String reason) {
    return reason == null || obstacle != null
        ? this
        : new Site(name, image, slot, lead, reason, fault, title);
  }

  public boolean isBare() {
    return image != null && image.digest() == null;
  }

  /** The reference, where this place may be edited. */
  public Optional<Reference> followed() {
    return obstacle == null ? Optional.ofNullable(image) : Optional.empty();
  }

  /** A key that ends in {@code image} may hold a signed URL. */
  private static String shown(Word text) {
    String typed = text.text();
    int query = typed.contains("://") ? typed.indexOf('?') : -1;
    return Text.printable(Reference.asTyped(query < 0 ? typed : typed.substring(0, query)));
  }
}
