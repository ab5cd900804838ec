package io.github.dockerdigest.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.lab.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * The invariants of one parser, for any input. As a JUnit test it checks the examples and seeded
 * mutations of them. {@code scripts/fuzz} runs it under Jazzer.
 */
public abstract class FuzzTest {
  private static final int MUTATIONS = 400;
  private static final int STRETCHES = 4;
  private static final Pattern ONE_LINE = Pattern.compile("\\P{Cc}{1,4000}");

  /** Valid inputs, which the parser must accept. Mutations start from these. */
  protected abstract List<byte[]> examples();

  /** Further starting points, which the parser must reject. */
  protected List<byte[]> invalidExamples() {
    return List.of();
  }

  /** Asserts the invariants for this input, and returns whether the parser accepted it. */
  protected abstract boolean check(byte[] input) throws Exception;

  final List<byte[]> allExamples() {
    return Stream.concat(examples().stream(), invalidExamples().stream()).toList();
  }

  /** Without this, a parser that rejects everything would satisfy every invariant. */
  @Test
  final void acceptsTheValidExamplesAndRejectsTheInvalidOnes() {
    assertThat(examples()).isNotEmpty();
    examples().forEach(input -> assertThat(attempt(input)).as("accepts %s", text(input)).isTrue());
    invalidExamples()
        .forEach(input -> assertThat(attempt(input)).as("accepts %s", text(input)).isFalse());
  }

  @Test
  @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  final void holdsForSeededMutations() {
    List<byte[]> examples = allExamples();
    Random random = new Random(1);

    for (int run = 0; run < MUTATIONS; run++) {
      byte[] example = examples.get(run % examples.size());
      attempt(
          run < STRETCHES
              ? Mutations.stretched(example, random)
              : Mutations.damaged(example, random));
    }
  }

  protected static List<byte[]> texts(String... texts) {
    return Stream.of(texts).map(text -> text.getBytes(UTF_8)).toList();
  }

  protected static String text(byte[] input) {
    return new String(input, UTF_8);
  }

  /** The input as exactly {@code count} texts. The last one has the remaining lines. */
  protected static List<String> lines(byte[] input, int count) {
    List<String> lines = new ArrayList<>(List.of(text(input).split("\n", count)));
    lines.addAll(Collections.nCopies(count - lines.size(), ""));
    return lines;
  }

  /** Empty if the parser rejects the input. It must do that with a printable, one-line error. */
  protected static <T> Optional<T> accepted(Supplier<T> parser) {
    try {
      return Optional.of(parser.get());
    } catch (AgentException rejection) {
      assertThat(rejection.getMessage()).matches(ONE_LINE);
      return Optional.empty();
    }
  }

  /** Checks the invariants if there is a value, and returns whether there is one. */
  protected static <T> boolean checkIfPresent(Optional<T> parsed, Consumer<T> invariants) {
    parsed.ifPresent(invariants);
    return parsed.isPresent();
  }

  /** For a parser that reads a file. It is made once, and removed when the JVM ends. */
  protected static Path scratchFile() {
    Path file = Unchecked.get(() -> Files.createTempFile("fuzz", ""));
    file.toFile().deleteOnExit();
    return file;
  }

  private boolean attempt(byte[] input) {
    try {
      return check(input);
    } catch (Exception | AssertionError | StackOverflowError error) {
      throw new AssertionError("for the input " + Text.quoted(text(input)), error);
    }
  }
}
