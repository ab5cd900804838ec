package io.github.dockerdigest.settings;

import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Failure;

/**
 * One value as the user wrote it.
 *
 * @param place the flag, the variable, or the file and line
 */
record Given(String text, String place) {
  <T> T as(Setting<T> setting) {
    try {
      return setting.parser().apply(text);
    } catch (Failure failure) {
      throw new Failure(ErrorKind.CONFIG, place + ": " + failure.getMessage(), failure);
    }
  }
}
