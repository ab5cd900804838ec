package io.github.dockerdigest.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.base.Text;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** Adapts a {@link FuzzTest} to Jazzer, which finds these two methods by name. */
public final class Campaign {
  private static final int STRETCH_ONE_IN = 256;

  /** Instrumented, work that is linear in a stretched input takes up to four seconds. */
  private static final Duration MOST_WORK = Duration.ofSeconds(10);

  private static FuzzTest target;

  private Campaign() {}

  /** The arguments are the target's class, and the corpus into which its examples go. */
  public static void fuzzerInitialize(String[] arguments) throws Exception {
    var constructor = Class.forName(arguments[0]).getDeclaredConstructor();
    constructor.setAccessible(true);
    target = (FuzzTest) constructor.newInstance();
    List<byte[]> examples = target.allExamples();
    for (int i = 0; i < examples.size(); i++) {
      Files.write(Path.of(arguments[1], "example-" + i), examples.get(i));
      // Classes are instrumented as they load, which must not count as an input's work.
      target.check(examples.get(i));
    }
  }

  /** The input alone decides whether it is also stretched, so that a finding can be repeated. */
  public static void fuzzerTestOneInput(byte[] input) throws Exception {
    target.check(input);
    int hash = Arrays.hashCode(input);
    if (hash % STRETCH_ONE_IN == 0) {
      byte[] stretched = Mutations.stretched(input, new Random(hash));
      long start = processorTime();
      target.check(stretched);
      assertThat(Duration.ofNanos(processorTime() - start))
          .as("the work for %s", Text.quoted(FuzzTest.text(stretched)))
          .isLessThan(MOST_WORK);
    }
  }

  private static long processorTime() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
  }
}
