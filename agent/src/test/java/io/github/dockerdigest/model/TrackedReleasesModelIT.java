package io.github.dockerdigest.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.lab.ImageStore;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.LabTest;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestRepository;
import io.github.dockerdigest.lab.WireResponse;
import io.github.dockerdigest.plan.ImageRecord;
import io.github.dockerdigest.state.RecordCache;
import io.github.dockerdigest.state.State;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random releases of two images that {@code track} follows, alone or as a group, with kills, prunes
 * and rollbacks. After each step the runs come to rest, and all containers run working content.
 */
@Order(2)
class TrackedReleasesModelIT extends LabTest {
  private static final int STEPS = Integer.getInteger("model.steps", 6);
  private static final int RUNS_TO_REST = 6;
  private static final List<String> NAMES = List.of("api", "worker", "web");
  private static final String[] SYNC = {"sync", "--restart", "--detailed-exitcodes"};

  private enum Flaw {
    NONE,
    FAILS_AT_ONCE,
    FAILS_LATE
  }

  private final Path shared = Lab.directory("shared");
  private final TestRepository site = repository();
  private final List<String> steps = new ArrayList<>();

  /** The versions that have failed, or that a command has rolled back. */
  private final Set<String> rejected = new HashSet<>();

  private Random random;
  private ScriptedServer proxy;
  private boolean grouped;
  private int minor;
  private int builds;

  static LongStream seeds() {
    long first = Long.getLong("model.seed", 2);
    return LongStream.range(first, first + Integer.getInteger("model.seeds", 1));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  @Timeout(value = 1, unit = TimeUnit.DAYS) // Each step has a deadline of its own.
  void everyContainerRunsWorkingContentAfterEachStep(long seed) {
    // The first numbers from neighbouring seeds are alike.
    random = new Random(new Random(seed).nextLong());
    grouped = seed / 2 % 2 == 1;
    use(ImageStore.values()[(int) (seed % 2)]);
    start();
    try {
      for (int step = 0; step < STEPS; step++) {
        takeStep();
        syncUntilQuiet();
        assertAllWork();
      }
    } catch (AssertionError | RuntimeException failure) {
      throw new AssertionError(
          "with -Dmodel.seed=%d, after%n%s%n%s"
              .formatted(seed, String.join("\n", steps), failure.getMessage()),
          failure);
    }
  }

  private void start() {
    push(app, "0", Flaw.NONE);
    push(site, "0", Flaw.NONE);
    String volume = "--volume=" + shared + ":/shared";
    engine.run("api", app.tag("1.0"), "--network=none", volume, "--restart=always");
    engine.run("worker", app.tag("1.0"), "--network=none", volume);
    engine.run("web", site.tag("1.0"), "--network=none", volume, "--rm");
    String group =
        "groups: {shop: {images: ['%s', '%s'], same-label: %s}}"
            .formatted(app.tag("1.0"), site.tag("1.0"), TestImage.VERSION_LABEL);
    agent.settings("track: minor\nsettle: 0s\n" + (grouped ? group : ""));
    proxy = proxyEngine();
  }

  private void takeStep() {
    switch (random.nextInt(8)) {
      case 0 -> prune();
      case 1, 2 -> rollBack();
      default -> release(Flaw.values()[random.nextInt(Flaw.values().length)]);
    }
  }

  private void release(Flaw flaw) {
    minor += random.nextInt(4) == 0 ? 0 : 1;
    String version = String.valueOf(++builds);
    TestRepository flawed = random.nextBoolean() ? app : site;
    steps.add("push %s as 1.%d, %s in %s".formatted(version, minor, flaw, containerOf(flawed)));
    List.of(app, site).forEach(each -> push(each, version, each == flawed ? flaw : Flaw.NONE));
    if (flaw == Flaw.FAILS_AT_ONCE) {
      rejected.add(version);
    }
    runWithFault(SYNC);
    if (flaw != Flaw.FAILS_AT_ONCE) {
      syncUntilQuiet();
      assertThat(NAMES).extracting(engine::versionServedBy).containsOnly(version);
    }
    if (flaw == Flaw.FAILS_LATE) {
      crash(flawed, version);
    }
  }

  private void crash(TestRepository repository, String version) {
    steps.add("crash");
    rejected.add(version);
    Lab.write(shared.resolve("crash-" + version), "");
    String stopping = repository == app ? "worker" : "web";
    Lab.await(stopping + " has stopped").until(() -> !running().contains(stopping));
    if (repository == site) {
      Lab.await("web is removed").until(() -> !engine.containerNames().contains("web"));
    }
    if (random.nextInt(3) == 0) {
      prune();
    }
    runWithFault(SYNC);
    syncUntilQuiet();
    assertThat(engine.versionServedBy(containerOf(repository))).isNotEqualTo(version);
  }

  private void rollBack() {
    String name = NAMES.get(random.nextInt(NAMES.size()));
    rejected.add(engine.versionServedBy(name));
    runWithFault("rollback", name);
  }

  private void prune() {
    steps.add("image prune --all");
    engine.docker("image", "prune", "--all", "--force");
  }

  /** The fault comes after one of the run's changes to the engine, if it makes that many. */
  private void runWithFault(String... command) {
    int change = 1 + random.nextInt(25);
    switch (random.nextInt(4)) {
      case 0 -> {
        steps.add("kill at change " + change);
        log(agent.killedAt(proxy, change, random.nextBoolean(), command));
      }
      case 1 -> {
        AtomicInteger changes = new AtomicInteger();
        proxy.on(
            request -> request.mutates() && changes.incrementAndGet() == change,
            request -> {
              WireResponse response = proxy.forward(request);
              steps.add("after " + request.line());
              prune();
              return response;
            });
        log(agent.run(command));
        proxy.clearScript();
      }
      default -> log(agent.run(command));
    }
  }

  private void syncUntilQuiet() {
    for (int run = 1; log(agent.run(SYNC)).status() != 0; run++) {
      assertThat(run).as("runs that changed something or failed").isLessThan(RUNS_TO_REST);
    }
  }

  private void assertAllWork() {
    assertThat(engine.containerNames()).containsExactlyInAnyOrderElementsOf(NAMES);
    assertThat(running()).containsExactlyInAnyOrderElementsOf(NAMES);
    List<String> together = grouped ? NAMES : List.of("api", "worker");
    assertThat(together)
        .extracting(engine::versionServedBy)
        .containsOnly(engine.versionServedBy("api"));
    assertThat(
            new State(agent.stateDirectory(), Clock.systemUTC(), new RecordCache()).images().all())
        .flatExtracting(ImageRecord::quarantine)
        .map(version -> version.content().version())
        .as("the quarantined versions")
        .allMatch(rejected::contains);
  }

  /** A health check on a running image would push the crash of {@code web} out of the events. */
  private void push(TestRepository repository, String version, Flaw flaw) {
    TestImage image = repository.image(version);
    repository.push(
        "1." + minor,
        switch (flaw) {
          case NONE -> image;
          case FAILS_AT_ONCE -> image.healthyIf("false");
          case FAILS_LATE -> image.crashingOnceExists("/shared/crash-" + version);
        });
  }

  private String containerOf(TestRepository repository) {
    return repository == app ? "api" : "web";
  }

  private List<String> running() {
    return Json.elements(engine.get("/containers/json")).stream()
        .map(container -> container.at("/Names/0").asText().substring(1))
        .toList();
  }

  private Ran log(Ran ran) {
    if (ran.status() != 0 || !ran.command().contains("sync")) {
      steps.add(ran.toString());
    }
    return ran;
  }
}
