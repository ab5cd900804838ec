package io.github.dockerdigest.resolve;

import io.github.dockerdigest.image.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The tags that an image can move to, best first. A tag is examined when a caller first reaches it,
 * which can throw a registry's error.
 */
public final class NewerTags {
  /** Docker Hub counts each manifest that is read as a pull. */
  static final int MAX_REFUSED = 20;

  private final Reference image;
  private final List<String> fitting;
  private final @Nullable String warning;
  private final Function<String, Optional<NewerTag>> examine;
  private final List<NewerTag> accepted = new ArrayList<>();
  private int examined;

  NewerTags(
      Reference image,
      List<String> fitting,
      @Nullable String warning,
      Function<String, Optional<NewerTag>> examine) {
    this.image = image;
    this.fitting = fitting;
    this.warning = warning;
    this.examine = examine;
  }

  public Optional<NewerTag> best() {
    return get(0);
  }

  /** Ends early, with a warning in the log, once {@link #MAX_REFUSED} tags were refused. */
  public Stream<NewerTag> stream() {
    return Stream.iterate(0, index -> get(index).isPresent(), index -> index + 1)
        .map(index -> get(index).orElseThrow());
  }

  /** The same search, which never examines the other tags. */
  public NewerTags only(Predicate<Reference> wanted) {
    return new NewerTags(
        image,
        fitting.stream()
            .filter(tag -> wanted.test(new Reference(image.repository(), tag, null)))
            .toList(),
        warning,
        examine);
  }

  /** The same search, which counts the other tags as refused. */
  NewerTags keeping(Predicate<NewerTag> usable) {
    return new NewerTags(image, fitting, warning, examine.andThen(tag -> tag.filter(usable)));
  }

  /** Says that the tag's variant has ended while the project goes on. */
  public @Nullable String warning() {
    return warning;
  }

  private synchronized Optional<NewerTag> get(int index) {
    while (accepted.size() <= index && examined < fitting.size()) {
      if (examined - accepted.size() >= MAX_REFUSED) {
        LoggerFactory.getLogger(NewerTags.class)
            .warn(
                "{} tags above {} are older or cannot be pulled, so {} and lower ones were not"
                    + " examined; narrow them with exclude-tags",
                MAX_REFUSED,
                image.familiar(),
                fitting.get(examined));
        examined = fitting.size();
      } else {
        examine.apply(fitting.get(examined)).ifPresent(accepted::add);
        examined++;
      }
    }
    return index < accepted.size() ? Optional.of(accepted.get(index)) : Optional.empty();
  }
}
