package io.github.dockerdigest.state;

import io.github.dockerdigest.image.Reference;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;

/** One file for each image that has been checked. */
public final class ImageRecords {
  private static final String DIRECTORY = "images";

  private final StateFiles files;

  ImageRecords(StateFiles files) {
    this.files = files;
  }

  public ImageRecord get(Reference image) {
    return files.read(name(image), ImageRecord.class).orElseGet(() -> ImageRecord.blank(image));
  }

  public List<ImageRecord> all() {
    return files.readAll(DIRECTORY, ImageRecord.class).stream()
        .sorted(Comparator.comparing(record -> record.image().toString()))
        .toList();
  }

  /** Takes no lock and writes nothing where {@code change} changes nothing. */
  public void update(Reference image, UnaryOperator<ImageRecord> change) {
    ImageRecord before = get(image);
    if (!change.apply(before).equals(before)) {
      files.exclusively(() -> files.write(name(image), change.apply(get(image))));
    }
  }

  private static String name(Reference image) {
    return DIRECTORY + "/" + StateFiles.nameFor(image) + ".json";
  }
}
