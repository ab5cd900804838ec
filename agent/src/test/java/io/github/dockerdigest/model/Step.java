package io.github.dockerdigest.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Something that happens to a host. */
sealed interface Step {
  enum Command {
    SYNC,
    ROLLBACK
  }

  /** The tag gets new content, or content that it had before. */
  record Push(Build build) implements Step {}

  /** The tag gets another digest for the same content. */
  record PushMetadata(Metadata what) implements Step {}

  enum Metadata {
    ATTESTATION,
    OTHER_PLATFORM,
    COMPRESSION
  }

  record Outage(boolean begins) implements Step {}

  record PullByHand() implements Step {}

  record Unquarantine() implements Step {}

  record Run(Command command) implements Step {}

  /** {@code docker system prune --volumes} between two runs. */
  record Prune(boolean allImages) implements Step {}

  /** A fault just before or after the run's nth change to the engine, if it makes that many. */
  record Disturb(Command command, Fault fault, int change, boolean after) implements Step {}

  enum Fault {
    KILL,
    INT,
    TERM,
    HUP,
    PRUNE,
    PRUNE_ALL,
    ENGINE_RESTART,
    /** The agent is killed, and the engine restarts. */
    REBOOT
  }

  /** The same seed gives the same steps, and a longer list starts with the shorter one. */
  static List<Step> random(long seed, int count) {
    Random random = new Random(seed);
    List<Build> builds = new ArrayList<>(List.of(Build.FIRST));
    List<Step> steps = new ArrayList<>();
    int outageEnds = -1;
    while (steps.size() < count) {
      if (outageEnds >= 0 && steps.size() >= outageEnds) {
        steps.add(new Outage(false));
        outageEnds = -1;
      }
      switch (random.nextInt(24)) {
        case 0, 1, 2 -> steps.add(push(random, builds));
        case 3, 4 -> steps.add(new PushMetadata(oneOf(random, Metadata.values())));
        case 5, 6 -> steps.add(new PullByHand());
        case 7 -> steps.addAll(List.of(push(random, builds), new PullByHand()));
        case 8 -> steps.add(new Unquarantine());
        case 9, 10 -> steps.add(new Run(Command.ROLLBACK));
        case 11, 12 -> steps.add(disturb(random, oneOf(random, Command.values())));
        case 13, 14, 15, 16 ->
            steps.addAll(List.of(push(random, builds), disturb(random, Command.SYNC)));
        case 17 -> {
          steps.add(new Outage(true));
          outageEnds = steps.size() + 1 + random.nextInt(3);
        }
        case 18, 19 -> steps.add(new Prune(random.nextBoolean()));
        default -> steps.add(new Run(Command.SYNC));
      }
    }
    return steps.subList(0, count);
  }

  /** A build comes back once at most, as a tag that keeps changing between two is held. */
  private static Push push(Random random, List<Build> builds) {
    Build earlier = builds.get(Math.max(0, builds.size() - 2 - random.nextInt(3)));
    if (random.nextInt(5) == 0 && Collections.frequency(builds, earlier) == 1) {
      builds.add(earlier);
      return new Push(earlier);
    }
    Build.Flaw flaw = random.nextBoolean() ? Build.Flaw.NONE : oneOf(random, Build.Flaw.values());
    Build build = new Build(builds.size(), flaw);
    builds.add(build);
    return new Push(build);
  }

  private static Disturb disturb(Random random, Command command) {
    return new Disturb(
        command, oneOf(random, Fault.values()), 1 + random.nextInt(22), random.nextBoolean());
  }

  private static <T> T oneOf(Random random, T[] choices) {
    return choices[random.nextInt(choices.length)];
  }
}
