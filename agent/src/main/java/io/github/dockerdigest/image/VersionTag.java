package io.github.dockerdigest.image;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A tag that names a released version, such as {@code v2.11.0} or {@code 21.0.4_7-jre}.
 *
 * @param prefix the text before the numbers: {@code v}, {@code bookworm-}
 * @param variant the text after the numbers, with {@code #} in place of each build number: {@code
 *     _#-jre}
 * @param builds the numbers of the suffixes {@code _N}, {@code -rN} and {@code -lsN}
 */
public record VersionTag(
    String text, String prefix, List<BigInteger> numbers, String variant, List<BigInteger> builds) {

  /** By the numbers, and then the build numbers. {@code 1.02} and {@code 1.2} are equal. */
  public static final Comparator<VersionTag> ORDER =
      Comparator.comparing(VersionTag::numbers, VersionTag::compare)
          .thenComparing(VersionTag::builds, VersionTag::compare);

  private static final int MAX_LENGTH = 128;

  private static final Pattern PREFIX = Pattern.compile("(?:[A-Za-z][A-Za-z0-9]*+[-_])*+[vV]?");

  /**
   * A suffix needs a separator: letters directly after the numbers mean a pre-release ({@code
   * 19beta3}) or a hash.
   */
  private static final Pattern SUFFIX = Pattern.compile("[-_][\\w.-]*+");

  private static final Pattern BUILD = Pattern.compile("(^_|-r|-ls)(\\d+)(?=-|$)");
  private static final Pattern UNRELEASED =
      Pattern.compile(
          "(?i)(?:^|[-_.])(?:(?:alpha|beta|rc|pre|preview|dev|devel|develop|ea|canary|nightly"
              + "|snapshot|unstable)\\d*|m\\d+)(?:[-_.]|$)");
  private static final Pattern NOT_A_VERSION =
      Pattern.compile("(?i)(?:^|[-_])(?:sha\\d*|git|commit|pr)[-_]$");
  private static final Pattern DATE = Pattern.compile("(?:19|20)\\d\\d(?:0[1-9]|1[0-2])\\d*");

  /** The length of a short Git hash. One in 27 has only digits, and would pass for a version. */
  private static final int HASH_LENGTH = 7;

  private static final BigInteger THOUSAND = BigInteger.valueOf(1000);

  /** Empty for a name such as {@code latest}, for a hash, and for a pre-release. */
  public static Optional<VersionTag> parse(String tag) {
    if (tag.length() > MAX_LENGTH) {
      return Optional.empty();
    }
    // A list can have 100,000 tags, so a pattern runs only on a prefix or suffix that exists.
    int start = startOfNumbers(tag);
    String prefix = tag.substring(0, start);
    if (start == tag.length() || !(prefix.isEmpty() || isPrefix(prefix))) {
      return Optional.empty();
    }
    List<BigInteger> numbers = new ArrayList<>();
    int end = start - 1;
    do {
      int from = end + 1;
      end = from;
      while (isDigit(tag, end)) {
        end++;
      }
      numbers.add(new BigInteger(tag.substring(from, end)));
    } while (isDigit(tag, end + 1) && tag.charAt(end) == '.');
    if (numbers.size() == 1 && end - start == HASH_LENGTH) {
      return Optional.empty();
    }
    VersionTag plain = new VersionTag(tag, prefix, List.copyOf(numbers), "", List.of());
    return end == tag.length() ? Optional.of(plain) : plain.withSuffix(tag.substring(end));
  }

  /** The digits in a word such as {@code alpine3.20} are not the project's version. */
  private static int startOfNumbers(String tag) {
    int word = 0;
    for (int at = 0; at < tag.length(); at++) {
      if (isDigit(tag, at)
          && (at == word || (at == word + 1 && "vV".indexOf(tag.charAt(word)) >= 0))) {
        return at;
      }
      if (tag.charAt(at) == '-' || tag.charAt(at) == '_') {
        word = at + 1;
      }
    }
    return tag.length();
  }

  private static boolean isDigit(String tag, int at) {
    return at < tag.length() && tag.charAt(at) >= '0' && tag.charAt(at) <= '9';
  }

  private static boolean isPrefix(String text) {
    return text.equals("v")
        || (PREFIX.matcher(text).matches()
            && !NOT_A_VERSION.matcher(text).find()
            && !UNRELEASED.matcher(text).find());
  }

  private Optional<VersionTag> withSuffix(String suffix) {
    if (!SUFFIX.matcher(suffix).matches() || UNRELEASED.matcher(suffix).find()) {
      return Optional.empty();
    }
    List<BigInteger> found = new ArrayList<>();
    String shape =
        BUILD
            .matcher(suffix)
            .replaceAll(
                build -> {
                  found.add(new BigInteger(build.group(2)));
                  return "$1#";
                });
    return Optional.of(new VersionTag(text, prefix, numbers, shape, List.copyOf(found)));
  }

  /**
   * Whether both tags use the same versioning scheme: the same prefix, equally many numbers, and
   * years and dates in the same places. The variants may differ.
   */
  public boolean hasSchemeOf(VersionTag other) {
    if (!prefix.equals(other.prefix) || numbers.size() != other.numbers.size()) {
      return false;
    }
    for (int at = 0; at < numbers.size(); at++) {
      if (isDate(numbers.get(at)) != isDate(other.numbers.get(at))) {
        return false;
      }
    }
    return magnitude() == other.magnitude();
  }

  /** Whether the first {@code count} numbers, or all if there are fewer, are the same. */
  public boolean startsLike(VersionTag other, int count) {
    return compare(leading(count), other.leading(count)) == 0;
  }

  /** Ignores the build numbers, as those of different variants are unrelated. */
  public boolean hasHigherNumbersThan(VersionTag other) {
    return compare(numbers, other.numbers) > 0;
  }

  private List<BigInteger> leading(int count) {
    return numbers.subList(0, Math.min(count, numbers.size()));
  }

  /**
   * The length of the first number, which tells a year, a date and a timestamp apart. Zero for an
   * ordinary number, below 1000.
   */
  private int magnitude() {
    BigInteger first = numbers.get(0);
    return first.compareTo(THOUSAND) < 0 ? 0 : first.toString().length();
  }

  private static boolean isDate(BigInteger number) {
    return number.compareTo(THOUSAND) > 0 && DATE.matcher(number.toString()).matches();
  }

  private static int compare(List<BigInteger> one, List<BigInteger> other) {
    for (int at = 0; at < Math.min(one.size(), other.size()); at++) {
      int order = one.get(at).compareTo(other.get(at));
      if (order != 0) {
        return order;
      }
    }
    return one.size() - other.size();
  }
}
