package io.github.dockerdigest.state;

import io.github.dockerdigest.image.Reference;
import java.util.List;
import java.util.Optional;

/** A directory with one file for each image. A file that cannot be read affects only its image. */
record RecordStore<T>(StateFiles files, String directory, StateFiles.Parser<T> parser) {
  String nameOf(Reference image) {
    return nameOf(directory, image);
  }

  static String nameOf(String directory, Reference image) {
    return directory + "/" + StateFiles.nameFor(image) + ".json";
  }

  List<String> names() {
    return files.list(directory).stream()
        .map(name -> name.replace(Version1.COPY, ""))
        .filter(name -> name.endsWith(".json"))
        .distinct()
        .toList();
  }

  /** Throws if the file cannot be read. */
  Optional<T> read(String name) {
    return Version1.readFileOrCopy(name, file -> files.read(file, parser));
  }

  /** Skips the files that cannot be read, with a warning. */
  List<T> readAll() {
    return names().stream()
        .flatMap(name -> files.warnings().orElse(() -> read(name), Optional.<T>empty()).stream())
        .toList();
  }

  void write(String name, Object stored) {
    files.write(name, stored);
  }

  /**
   * Also deletes a backup copy left by a failed migration, which would otherwise restore the
   * record.
   */
  void delete(String name) {
    files.delete(name + Version1.COPY);
    files.delete(name);
  }
}
