package io.github.dockerdigest.settings;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;

/**
 * One value as the user wrote it.
 *
 * @param place the flag, the variable, or the file and line
 */
record RawValue(String text, String place) {
  <T> T as(Setting<T> setting) {
    try {
      return setting.parser().apply(text);
    } catch (AgentException failure) {
      throw new AgentException(ErrorKind.CONFIG, place + ": " + failure.getMessage(), failure);
    }
  }
}
