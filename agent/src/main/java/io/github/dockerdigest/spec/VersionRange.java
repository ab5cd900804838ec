package io.github.dockerdigest.spec;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.image.VersionTag;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The tags with a higher version that may replace an image's tag, from the settings {@code track},
 * {@code include-tags} and {@code exclude-tags}.
 *
 * @param include a regular expression, or empty for all tags
 * @param exclude a regular expression, or empty for no tag
 */
public record VersionRange(Track track, String include, String exclude) {
  public static final List<PolicyKey<?>> KEYS =
      List.of(PolicyKey.TRACK, PolicyKey.INCLUDE_TAGS, PolicyKey.EXCLUDE_TAGS);

  /**
   * Breaks ties such as 1.02 and 1.2 by text, so that the registry's order of tags never matters.
   */
  private static final Comparator<VersionTag> ASCENDING =
      VersionTag.ORDER.thenComparing(VersionTag::text);

  /** Empty if the policy does not track versions. The patterns are not validated here. */
  public static Optional<VersionRange> of(UpdatePolicy policy) {
    return Optional.of(policy.get(PolicyKey.TRACK))
        .filter(track -> track != Track.NONE)
        .map(
            track ->
                new VersionRange(
                    track, policy.get(PolicyKey.INCLUDE_TAGS), policy.get(PolicyKey.EXCLUDE_TAGS)));
  }

  /** Whether the tag has a version, and the patterns are valid. */
  public boolean appliesTo(String tag) {
    return VersionTag.parse(tag).isPresent() && patternError().isEmpty();
  }

  /** Throws unless the range {@link #appliesTo} the image's tag. */
  public void requireVersion(Reference image) {
    String action = "cannot track the versions of " + image.familiar();
    if (image.tag() == null || VersionTag.parse(image.tag()).isEmpty()) {
      throw new AgentException(
          ErrorCode.INVALID_VALUE,
          action
              + ": its tag has no released version in it; use a tag such as 1.2.3, or set track to"
              + " none");
    }
    Optional<AgentException> invalid = patternError();
    if (invalid.isPresent()) {
      throw invalid.get().within(action);
    }
  }

  /** Why a pattern is invalid. If the range was set for all images, callers only warn about it. */
  public Optional<AgentException> patternError() {
    try {
      patterns();
      return Optional.empty();
    } catch (AgentException invalid) {
      return Optional.of(invalid);
    }
  }

  /**
   * The tags in the range that are higher than {@code current}, highest first. None if {@code
   * current} has no version.
   */
  public List<String> newerThan(String current, Collection<String> tags) {
    Predicate<VersionTag> allowed = patterns();
    return VersionTag.parse(current).stream()
        .flatMap(
            from ->
                inRange(from, tags)
                    .filter(tag -> tag.variant().equals(from.variant()))
                    .filter(tag -> VersionTag.ORDER.compare(tag, from) > 0))
        .filter(allowed)
        .sorted(ASCENDING.reversed())
        .map(VersionTag::text)
        .distinct()
        .toList();
  }

  /**
   * A warning if the tag's variant (its suffix) seems discontinued: higher versions exist only with
   * other numbers in the suffix ({@code -alpine3.24} for {@code -alpine3.20}), or with no suffix.
   */
  public Optional<String> endedVariant(String current, Collection<String> tags) {
    VersionTag from = VersionTag.parse(current).orElse(null);
    if (from == null || from.variant().isEmpty()) {
      return Optional.empty();
    }
    List<VersionTag> range = inRange(from, tags).toList();
    VersionTag last =
        Stream.concat(Stream.of(from), range.stream())
            .filter(tag -> tag.variant().equals(from.variant()))
            .max(ASCENDING)
            .orElse(from);
    Predicate<VersionTag> related = tag -> withoutNumbers(tag).equals(withoutNumbers(from));
    return range.stream()
        .filter(tag -> tag.hasHigherNumbersThan(last))
        .filter(related.or(tag -> tag.variant().isEmpty()))
        .filter(patterns())
        .max(Comparator.comparing(related::test).thenComparing(ASCENDING))
        .map(
            next ->
                "this variant ends at %s, but the project has gone on to %s; change the tag to get newer versions"
                    .formatted(last.text(), next.text()));
  }

  private Stream<VersionTag> inRange(VersionTag from, Collection<String> tags) {
    return tags.stream()
        .<VersionTag>mapMulti((tag, versions) -> VersionTag.parse(tag).ifPresent(versions))
        .filter(tag -> tag.startsLike(from, track.fixedNumbers()) && tag.hasSchemeOf(from));
  }

  private Predicate<VersionTag> patterns() {
    TagPattern included = new TagPattern(PolicyKey.INCLUDE_TAGS, include);
    TagPattern excluded = new TagPattern(PolicyKey.EXCLUDE_TAGS, exclude);
    return tag ->
        (include.isEmpty() || included.matches(tag.text()))
            && (exclude.isEmpty() || !excluded.matches(tag.text()));
  }

  private static String withoutNumbers(VersionTag tag) {
    return tag.variant().replaceAll("[0-9.]", "");
  }
}
