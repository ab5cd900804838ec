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
 * The tags with a higher version that can replace an image's tag, highest first. The list is lazy:
 * a tag is examined in the registry when a caller first reaches it, so any read can throw.
 */
public final class NewerTags {
  /**
   * The search ends after this many unusable tags, as Docker Hub counts each manifest as a pull.
   */
  static final int MAX_REFUSED = 20;

  private final Reference image;
  private final List<String> candidates;
  private final @Nullable String warning;
  private final Function<String, Optional<NewerTag>> examine;
  private final List<NewerTag> accepted = new ArrayList<>();
  private int examined;

  NewerTags(
      Reference image,
      List<String> candidates,
      @Nullable String warning,
      Function<String, Optional<NewerTag>> examine) {
    this.image = image;
    this.candidates = candidates;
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

  /** The same search, limited to the {@code wanted} tags. The others are never examined. */
  public NewerTags only(Predicate<Reference> wanted) {
    return new NewerTags(
        image,
        candidates.stream()
            .filter(tag -> wanted.test(new Reference(image.repository(), tag, null)))
            .toList(),
        warning,
        examine);
  }

  /**
   * The same search, in which tags that are not {@code usable} count towards {@link #MAX_REFUSED}.
   */
  NewerTags keeping(Predicate<NewerTag> usable) {
    return new NewerTags(image, candidates, warning, examine.andThen(tag -> tag.filter(usable)));
  }

  /**
   * Set if higher versions are no longer published with the tag's suffix, such as {@code
   * -alpine3.20}.
   */
  public @Nullable String warning() {
    return warning;
  }

  private synchronized Optional<NewerTag> get(int index) {
    while (accepted.size() <= index && examined < candidates.size()) {
      if (examined - accepted.size() >= MAX_REFUSED) {
        LoggerFactory.getLogger(NewerTags.class)
            .warn(
                "{} tags above {} are older or cannot be pulled, so {} and lower ones were not"
                    + " examined; narrow them with exclude-tags",
                MAX_REFUSED,
                image.familiar(),
                candidates.get(examined));
        examined = candidates.size();
      } else {
        examine.apply(candidates.get(examined)).ifPresent(accepted::add);
        examined++;
      }
    }
    return index < accepted.size() ? Optional.of(accepted.get(index)) : Optional.empty();
  }
}
