package io.github.dockerdigest.image;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A tag that names a released version, such as {@code v2.11.0} or {@code 21.0.4_7-jre}.
 *
 * @param prefix the text before the numbers: {@code v}, {@code bookworm-}
 * @param variant the text after them, with {@code #} for each build number: {@code _#-jre}
 * @param builds the numbers of the suffixes {@code _N}, {@code -rN} and {@code -lsN}
 */
public record VersionTag(
    String text, String prefix, List<BigInteger> numbers, String variant, List<BigInteger> builds) {

  /** By the numbers, and then the build numbers. {@code 1.02} and {@code 1.2} are equal. */
  public static final Comparator<VersionTag> ORDER =
      Comparator.comparing(VersionTag::numbers, VersionTag::compare)
          .thenComparing(VersionTag::builds, VersionTag::compare);

  private static final int MAX_LENGTH = 128;

  /**
   * Letters that touch the numbers make a pre-release ({@code 19beta3}), a hash ({@code 13696b1})
   * or the name of a variant ({@code alpine3.20}).
   */
  private static final Pattern GRAMMAR =
      Pattern.compile("((?:[A-Za-z][A-Za-z0-9]*+[-_])*?[vV]?)(\\d++(?:\\.\\d++)*+)([-_][\\w.-]*)?");

  private static final Pattern BUILD = Pattern.compile("(^_|-r|-ls)(\\d+)(?=-|$)");
  private static final Pattern UNRELEASED =
      Pattern.compile(
          "(?i)(?:^|[-_.])(?:(?:alpha|beta|rc|pre|preview|dev|devel|develop|ea|canary|nightly"
              + "|snapshot|unstable)\\d*|m\\d+)(?:[-_.]|$)");
  private static final Pattern NOT_A_VERSION =
      Pattern.compile("(?i)(?:^|[-_])(?:sha\\d*|git|commit|pr)[-_]$");
  private static final Pattern DATE = Pattern.compile("(?:19|20)\\d\\d(?:0[1-9]|1[0-2])\\d*");

  /** Git's abbreviation. One such hash in 27 has only digits. */
  private static final int HASH_LENGTH = 7;

  private static final int YEAR_LENGTH = 4;

  /** Empty for a name such as {@code latest}, for a hash, and for a pre-release. */
  public static Optional<VersionTag> parse(String tag) {
    Matcher parts = GRAMMAR.matcher(tag);
    if (tag.length() > MAX_LENGTH || !parts.matches()) {
      return Optional.empty();
    }
    String prefix = parts.group(1);
    String[] numbers = parts.group(2).split("\\.", -1);
    String suffix = tag.substring(parts.end(2));
    if ((numbers.length == 1 && numbers[0].length() == HASH_LENGTH)
        || NOT_A_VERSION.matcher(prefix).find()
        || UNRELEASED.matcher(prefix).find()
        || UNRELEASED.matcher(suffix).find()) {
      return Optional.empty();
    }
    List<BigInteger> builds = new ArrayList<>();
    String variant =
        BUILD
            .matcher(suffix)
            .replaceAll(
                build -> {
                  builds.add(new BigInteger(build.group(2)));
                  return "$1#";
                });
    return Optional.of(
        new VersionTag(
            tag,
            prefix,
            Stream.of(numbers).map(BigInteger::new).toList(),
            variant,
            List.copyOf(builds)));
  }

  /**
   * Whether the two count in the same way: with the same prefix, as many numbers, and years and
   * dates in the same places. The variants may differ.
   */
  public boolean hasSchemeOf(VersionTag other) {
    return prefix.equals(other.prefix)
        && numbers.size() == other.numbers.size()
        && magnitude() == other.magnitude()
        && dates().equals(other.dates());
  }

  /** Whether the first {@code count} numbers, or all if there are fewer, are the same. */
  public boolean startsLike(VersionTag other, int count) {
    return compare(leading(count), other.leading(count)) == 0;
  }

  /** Ignores the build numbers, which each variant counts for itself. */
  public boolean hasHigherNumbersThan(VersionTag other) {
    return compare(numbers, other.numbers) > 0;
  }

  private List<BigInteger> leading(int count) {
    return numbers.subList(0, Math.min(count, numbers.size()));
  }

  /** Tells a first number below 1000 from a year, a day and a timestamp. */
  private int magnitude() {
    int digits = numbers.get(0).toString().length();
    return digits < YEAR_LENGTH ? 0 : digits;
  }

  private List<Boolean> dates() {
    return numbers.stream().map(number -> DATE.matcher(number.toString()).matches()).toList();
  }

  private static int compare(List<BigInteger> one, List<BigInteger> other) {
    return Arrays.compare(one.toArray(BigInteger[]::new), other.toArray(BigInteger[]::new));
  }
}
