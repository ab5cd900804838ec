package io.github.dockerdigest.image;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.github.dockerdigest.base.AgentException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An image reference with a tag, a digest or both. With a digest it is pinned and never changes.
 */
public record Reference(Repository repository, @Nullable String tag, @Nullable Digest digest) {
  public Reference {
    if (tag == null && digest == null) {
      tag = "latest";
    }
  }

  /** Parses a reference by Docker's rules. The error suggests the likely correction. */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static Reference parse(String text) {
    try {
      return ReferenceGrammar.read(text);
    } catch (AgentException error) {
      throw Typos.explain(text, error);
    }
  }

  public static Optional<Reference> tryParse(String text) {
    try {
      return Optional.of(ReferenceGrammar.read(text));
    } catch (AgentException error) {
      return Optional.empty();
    }
  }

  /** Prepares an invalid reference for display, by hiding any credentials in it. */
  public static String asTyped(String text) {
    return Typos.withoutLogin(text);
  }

  /** The reference without its digest. Empty if it has no tag. */
  public Optional<Reference> tagOnly() {
    return Optional.ofNullable(tag).map(name -> new Reference(repository, name, null));
  }

  /** The name under which an engine stores the image. The tag of a pinned reference is ignored. */
  public Reference localName() {
    return digest == null ? this : repository.at(digest);
  }

  public Reference pinnedTo(Digest pin) {
    return new Reference(repository, tag, pin);
  }

  /** The image's key in the module's Puppet fact. The word {@code pinned} replaces any digest. */
  public String factKey() {
    return toString().replaceFirst("@.*", "@pinned");
  }

  /** The short form that {@code docker} shows: {@code nginx:1.27}. */
  public String familiar() {
    return repository.familiar() + suffix();
  }

  @JsonValue
  @Override
  public String toString() {
    return repository + suffix();
  }

  private String suffix() {
    return (tag == null ? "" : ":" + tag) + (digest == null ? "" : "@" + digest);
  }
}
