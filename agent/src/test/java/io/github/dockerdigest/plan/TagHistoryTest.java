package io.github.dockerdigest.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.plan.TagHistory.Direction;
import io.github.dockerdigest.plan.TagHistory.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A letter is a content. Capitals were created in alphabetical order, and the others have no
 * creation time. A digit after it is another digest of the same content.
 */
class TagHistoryTest {
  private static final Instant START = Instant.parse("2027-01-01T00:00:00Z");

  @ParameterizedTest
  @CsvSource({
    "A, A, FORWARD",
    "A, B, FORWARD",
    "B, A, BACK",
    "a, b, UNCLEAR",
    "a, B, UNCLEAR",
    "A, A1, UNCLEAR",
    "a b, a, BACK",
    "a b, a1, BACK",
    "A A1, A, BACK",
    "A B A, B, BACK",
    "A B A, C, FORWARD"
  })
  void tellsWhichAnswersLeadBack(String accepted, String answer, Direction expected) {
    TagHistory history = TagHistory.EMPTY;
    for (String name : accepted.split(" ")) {
      history = history.after(List.of(version(name)), START).history();
    }

    assertThat(history.directionOf(version(answer))).isEqualTo(expected);
  }

  /** "A/B" are differing answers in one run, "A?" is unconfirmed, and "!" marks a hold. */
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "a revert goes out, A B A, A B A",
    "two releases are reverted, A B A C A, A B A C A",
    "replicas disagree, A B A/B A/B B, A B B! B! B",
    "then they agree on a revert, A B A/B A, A B B! A",
    "one replica has news, B A/C, B C!",
    "a tag keeps changing, A B A B A B A, A B A B B! B B!",
    "with no creation times, a b a b a b a, a b a b b! b b!",
    "the older was seen second, B A B A, B A B B!",
    "with a new attestation each time, a b a1 b1 a2, a b a1 b1 b1!",
    "between two attestations, a a1 a a1 a, a a1 a a1 a1!",
    "two attestations are reverted, a a1 a a2 a, a a1 a a2 a",
    "it settles on the older, A B A B A +59 A +1 A, A B A B B! B! A",
    "each change restarts the wait, A B A B A +50 B A +50 A, A B A B B! B B! B!",
    "it moves on, A B A B A C, A B A B B! C",
    "a week later it is a plain revert, A B A B +10080 A, A B A B A",
    "daily runs never forget, A B A B +9000 A B +9000 A, A B A B B! B B!",
    "the clock is set back, A B A B A +-600 A +60 A, A B A B B! B! A",
    "only a mirror goes back, A B A? +59 A? +1 A?, A B B! B! A",
    "the origin contradicts it in between, A B A? +50 B +50 A?, A B B! B B!",
    "a finished wait does not count twice, A B A? +60 A? A? B A?, A B B! A A B B!",
    "the origin then confirms it, A B A? A, A B B! A",
    "only a mirror has news, a b?, a b"
  })
  void followsATag(String story, String answers, String expected) {
    TagHistory history = TagHistory.EMPTY;
    Instant now = START;
    List<String> results = new ArrayList<>();
    for (String step : answers.split(" ")) {
      if (step.startsWith("+")) {
        now = now.plus(Duration.ofMinutes(Long.parseLong(step.substring(1))));
        continue;
      }
      Outcome outcome =
          step.endsWith("?")
              ? history.afterUnconfirmed(version(step.replace("?", "")), now)
              : history.after(
                  Stream.of(step.split("/")).map(TagHistoryTest::version).toList(), now);
      history = outcome.history();
      results.add(nameOf(outcome.digest(), answers) + (outcome.hold() == null ? "" : "!"));
    }

    assertThat(String.join(" ", results)).isEqualTo(expected);
  }

  private static String nameOf(Digest digest, String answers) {
    return Stream.of(answers.split("\\W+"))
        .filter(name -> Digest.of(name).equals(digest))
        .findFirst()
        .orElseThrow();
  }

  private static TagVersion version(String name) {
    char content = name.charAt(0);
    return new TagVersion(
        Digest.of(name),
        Digest.of("content " + content),
        Character.isUpperCase(content) ? Instant.ofEpochSecond(content) : Instant.EPOCH);
  }
}
