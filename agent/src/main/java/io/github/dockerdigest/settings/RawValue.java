package io.github.dockerdigest.settings;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.spec.UpdatePolicy;

/**
 * One value as the user wrote it.
 *
 * @param place the flag, the variable, or the file and line
 * @param policy the per-image settings under this value, if it is an entry of {@code images}
 */
record RawValue(String text, String place, UpdatePolicy policy) {
  RawValue(String text, String place) {
    this(text, place, UpdatePolicy.EMPTY);
  }

  <T> T as(Setting<T> setting) {
    try {
      return setting.parser().apply(text);
    } catch (AgentException invalid) {
      throw new AgentException(
          ErrorCode.INVALID_SETTING, place + ": " + invalid.getMessage(), invalid);
    }
  }
}
