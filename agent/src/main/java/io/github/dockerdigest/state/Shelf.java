package io.github.dockerdigest.state;

import io.github.dockerdigest.image.Reference;
import java.util.List;
import java.util.Optional;

/**
 * A directory with one file for each image. A file whose loss could restart or strand a workload
 * has a copy beside it, which is read where the original is damaged or gone.
 */
record Shelf<T>(StateFiles files, String directory, StateFiles.Parser<T> parser) {
  private static final String COPY = ".copy";

  String nameOf(Reference image) {
    return nameOf(directory, image);
  }

  static String nameOf(String directory, Reference image) {
    return directory + "/" + StateFiles.nameFor(image) + ".json";
  }

  List<String> names() {
    return files.list(directory).stream()
        .filter(name -> name.endsWith(".json") || name.endsWith(".json" + COPY))
        .map(name -> name.replace(COPY, ""))
        .distinct()
        .toList();
  }

  Optional<T> read(String name) {
    return files.read(name, parser).or(() -> files.read(name + COPY, parser));
  }

  List<T> readAll() {
    return names().stream().flatMap(name -> read(name).stream()).toList();
  }

  void write(String name, T record, boolean withCopy) {
    files.exclusively(
        () -> {
          files.write(name, record);
          if (withCopy) {
            files.write(name + COPY, record);
          } else {
            files.delete(name + COPY);
          }
        });
  }

  /** The copy goes first, as it may be a step behind. */
  void delete(String name) {
    files.delete(name + COPY);
    files.delete(name);
  }
}
