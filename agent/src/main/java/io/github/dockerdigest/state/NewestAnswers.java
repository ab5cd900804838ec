package io.github.dockerdigest.state;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.spec.VersionRange;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The last result of the Puppet function {@code docker_image_digest::newest} for each image and
 * version range: the tag with the highest version.
 */
public final class NewestAnswers {
  private static final String FILE = "newest.json";
  private static final int LIMIT = 2000;

  record StoredQuestion(Reference image, String track, String include, String exclude) {
    static StoredQuestion of(Reference image, VersionRange range) {
      return new StoredQuestion(image, range.track().toString(), range.include(), range.exclude());
    }
  }

  record StoredAnswer(StoredQuestion question, Reference newest) {}

  /** The latest change comes first. */
  record Stored(List<StoredAnswer> answers) {}

  private final StateFiles files;

  NewestAnswers(StateFiles files) {
    this.files = files;
  }

  public Optional<Reference> find(Reference image, VersionRange range) {
    StoredQuestion question = StoredQuestion.of(image, range);
    return all().stream()
        .filter(answer -> question.equals(answer.question()))
        .map(StoredAnswer::newest)
        .findFirst();
  }

  public void put(Reference image, VersionRange range, Reference newest) {
    StoredQuestion question = StoredQuestion.of(image, range);
    files.exclusively(
        () -> {
          Stream<StoredAnswer> others =
              all().stream().filter(each -> !question.equals(each.question()));
          files.write(
              FILE,
              new Stored(
                  Stream.concat(Stream.of(new StoredAnswer(question, newest)), others)
                      .limit(LIMIT)
                      .toList()));
        });
  }

  private List<StoredAnswer> all() {
    return files
        .readOrDiscard(
            FILE, StateFiles.Parser.of(Stored.class, stored -> List.copyOf(stored.answers())))
        .orElse(List.of());
  }
}
