package io.github.dockerdigest.image;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Text;
import org.jspecify.annotations.Nullable;

/**
 * A target tag that is kept pointing to the same digest as a source tag.
 *
 * @param platform if set, only that platform's image is copied
 */
public record Copy(Reference source, Reference target, @Nullable Platform platform) {
  public Copy {
    if (target.digest() != null) {
      throw new AgentException(
          ErrorCode.INVALID_REFERENCE,
          "the target %s has a digest, which a copy cannot choose; name a tag alone"
              .formatted(target.familiar()));
    }
    if (source.equals(target)) {
      throw new AgentException(
          ErrorCode.INVALID_REFERENCE,
          source.familiar() + " is both the source and the target; name another tag as the target");
    }
  }

  /** Reads {@code SOURCE=TARGET[=PLATFORM]}, the form for a flag or a variable. */
  public static Copy parse(String text) {
    String[] parts = text.split("=", -1);
    if (parts.length < 2 || parts.length > 3) {
      throw new AgentException(
          ErrorCode.INVALID_SETTING,
          Text.quoted(Reference.asTyped(text))
              + " is not a copy; write SOURCE=TARGET, or in the file {source: SOURCE, target:"
              + " TARGET}");
    }
    return new Copy(
        Reference.parse(parts[0]),
        Reference.parse(parts[1]),
        parts.length == 3 ? Platform.parse(parts[2]) : null);
  }
}
