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
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * What must hold of one parser for any input. As a test it tries its examples and seeded mutations
 * of them; {@code scripts/fuzz} hands it to Jazzer.
 */
public abstract class FuzzTest {
  private static final int MUTATIONS = 400;
  private static final int STRETCHES = 4;
  private static final Pattern ONE_LINE = Pattern.compile("\\P{Cc}{1,4000}");

  /** Valid inputs, from which the search starts. */
  protected abstract List<byte[]> examples();

  protected abstract void check(byte[] input) throws Exception;

  @Test
  @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  final void holdsForSeededMutations() {
    List<byte[]> examples = examples();
    Random random = new Random(1);
    examples.forEach(this::attempt);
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

  /** Empty where the parser refuses, which it may do only with a failure that is fit to print. */
  protected static <T> Optional<T> accepted(Supplier<T> parser) {
    try {
      return Optional.of(parser.get());
    } catch (AgentException refusal) {
      assertThat(refusal.getMessage()).matches(ONE_LINE);
      return Optional.empty();
    }
  }

  /** For a parser that reads a file. It is made once, and removed when the JVM ends. */
  protected static Path scratchFile() {
    Path file = Unchecked.get(() -> Files.createTempFile("fuzz", ""));
    file.toFile().deleteOnExit();
    return file;
  }

  private void attempt(byte[] input) {
    try {
      check(input);
    } catch (Exception | AssertionError | StackOverflowError fault) {
      throw new AssertionError("for the input " + Text.quoted(text(input)), fault);
    }
  }
}
