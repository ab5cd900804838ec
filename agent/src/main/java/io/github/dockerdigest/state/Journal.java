package io.github.dockerdigest.state;

import io.github.dockerdigest.image.Reference;
import java.util.List;
import java.util.Optional;

/** Updates that have begun and not ended, one for each image at most. */
public final class Journal {
  private static final String DIRECTORY = "journal";

  private final StateFiles files;

  Journal(StateFiles files) {
    this.files = files;
  }

  public List<Update> unfinished() {
    return files.readAll(DIRECTORY, Update.class);
  }

  public Optional<Update> of(Reference image) {
    return files.read(name(image), Update.class);
  }

  public Update save(Update update) {
    files.write(name(update.image()), update);
    return update;
  }

  public void close(Update update) {
    files.delete(name(update.image()));
  }

  private static String name(Reference image) {
    return DIRECTORY + "/" + StateFiles.nameFor(image) + ".json";
  }
}
