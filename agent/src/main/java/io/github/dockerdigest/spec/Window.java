package io.github.dockerdigest.spec;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Text;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A maintenance window: the times at which updates may be deployed. It is {@code always}, or {@link
 * WindowSpan}s separated by {@code ;}.
 */
public final class Window {
  public static final Window ALWAYS = new Window("always", List.of());

  private final String text;
  private final List<WindowSpan> spans;

  private Window(String text, List<WindowSpan> spans) {
    this.text = text;
    this.spans = spans;
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static Window parse(String text) {
    if (text.strip().equalsIgnoreCase(ALWAYS.text)) {
      return ALWAYS;
    }
    try {
      return new Window(
          text.strip(), Arrays.stream(text.split(";", -1)).map(WindowSpan::parse).toList());
    } catch (AgentException invalid) {
      throw new AgentException(
          ErrorCode.INVALID_VALUE,
          "%s is not a window: %s. An example is \"Mon-Fri 02:00-04:00 Europe/Berlin\""
              .formatted(Text.quoted(text), invalid.getMessage()));
    }
  }

  /** A span that names no time zone uses that of {@code now}. */
  public boolean isOpenAt(ZonedDateTime now) {
    return spans.isEmpty() || spans.stream().anyMatch(span -> span.contains(now));
  }

  /** When a window that is closed at {@code now} opens. */
  public Optional<Instant> nextOpening(ZonedDateTime now) {
    return spans.stream().flatMap(span -> span.openingsAfter(now)).min(Comparator.naturalOrder());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Window window && text.equals(window.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @JsonValue
  @Override
  public String toString() {
    return text;
  }
}
