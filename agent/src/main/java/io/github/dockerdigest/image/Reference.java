package io.github.dockerdigest.image;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.github.dockerdigest.base.AgentException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An image's name: a tag, a digest or both. With a digest it is a pin, and never moves. */
public record Reference(Repository repository, @Nullable String tag, @Nullable Digest digest) {
  public Reference {
    if (tag == null && digest == null) {
      tag = "latest";
    }
  }

  /** Reads a reference by Docker's rules. The failure names the likely correction. */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static Reference parse(String text) {
    try {
      return ReferenceGrammar.read(text);
    } catch (AgentException fault) {
      throw Typos.explain(text, fault);
    }
  }

  public static Optional<Reference> tryParse(String text) {
    try {
      return Optional.of(ReferenceGrammar.read(text));
    } catch (AgentException fault) {
      return Optional.empty();
    }
  }

  /** Text that is no reference, fit to be shown: a login in it is hidden. */
  public static String asTyped(String text) {
    return Typos.withoutLogin(text);
  }

  /** The tag without the digest, where there is a tag. */
  public Optional<Reference> tagOnly() {
    return Optional.ofNullable(tag).map(name -> new Reference(repository, name, null));
  }

  /** The name under which an engine holds it: a pin's tag plays no part. */
  public Reference localName() {
    return digest == null ? this : repository.at(digest);
  }

  public Reference pinnedTo(Digest pin) {
    return new Reference(repository, tag, pin);
  }

  /** Its key in the fact, which has no digest in any. */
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
