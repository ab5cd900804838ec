package io.github.dockerdigest.spec;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Spelling;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Digest;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The desired state of a tag, from Puppet's attribute {@code ensure}. */
public record Ensure(State state, @Nullable Digest digest) {
  public static final Ensure LATEST = new Ensure(State.LATEST, null);
  public static final Ensure PRESENT = new Ensure(State.PRESENT, null);

  /** The forms of {@code ensure}. */
  public enum State {
    LATEST,
    PRESENT,
    ABSENT,
    DIGEST
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static Ensure parse(String text) {
    if (text.contains(":") || text.matches("[0-9a-fA-F]{12,}")) {
      return new Ensure(State.DIGEST, Digest.parse(text));
    }
    List<String> words = List.of("latest", "present", "absent");
    if (!words.contains(text)) {
      throw new AgentException(
          ErrorCode.INVALID_VALUE,
          Text.quoted(text)
              + " is none of latest, present, absent or a digest"
              + Spelling.suggestion(text, words));
    }
    return new Ensure(State.valueOf(text.toUpperCase(Locale.ROOT)), null);
  }

  public boolean is(State wanted) {
    return state == wanted;
  }

  @JsonValue
  @Override
  public String toString() {
    return digest == null ? state.name().toLowerCase(Locale.ROOT) : digest.toString();
  }
}
