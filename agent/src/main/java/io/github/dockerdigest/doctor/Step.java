package io.github.dockerdigest.doctor;

import com.fasterxml.jackson.annotation.JsonValue;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import java.util.Locale;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The result of one of the {@code doctor} command's checks, such as {@code dns} or {@code tls}. Its
 * fields are the command's JSON output.
 *
 * @param detail after a failure, the cause and the remedy
 */
public record Step(String step, Outcome status, String detail, @Nullable ErrorKind errorKind) {
  /** A warning is a problem that the agent works around. */
  public enum Outcome {
    OK,
    WARNING,
    FAILED;

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  static Step passed(String name, String detail) {
    return new Step(name, Outcome.OK, detail, null);
  }

  static Step failed(String name, AgentException failure) {
    return new Step(name, Outcome.FAILED, failure.getMessage(), failure.kind());
  }

  static Step attempt(String name, Supplier<String> work) {
    try {
      return passed(name, work.get());
    } catch (AgentException failure) {
      return failed(name, failure);
    }
  }

  boolean failed() {
    return status == Outcome.FAILED;
  }

  Step named(String name) {
    return new Step(name, status, detail, errorKind);
  }

  Step asWarning() {
    return failed() ? new Step(step, Outcome.WARNING, detail, errorKind) : this;
  }
}
