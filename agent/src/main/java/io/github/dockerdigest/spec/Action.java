package io.github.dockerdigest.spec;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Spelling;
import io.github.dockerdigest.base.Text;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** What the resident agent does about a real change. */
public enum Action {
  REPORT,
  PULL,
  RESTART;

  public static Action parse(String text) {
    List<String> names = Arrays.stream(values()).map(Action::toString).toList();
    if (!names.contains(text)) {
      throw new AgentException(
          ErrorCode.INVALID_VALUE,
          Text.quoted(text)
              + " is none of report, pull and restart"
              + Spelling.suggestion(text, names));
    }
    return values()[names.indexOf(text)];
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
