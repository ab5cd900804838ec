package io.github.dockerdigest.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.lab.ImageStore;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.LabTest;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.Unchecked;
import io.github.dockerdigest.plan.DeployState;
import io.github.dockerdigest.plan.Retry;
import io.github.dockerdigest.state.RecordCache;
import io.github.dockerdigest.state.State;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Random pushes of images that are good, fail at once or fail late, on a host whose database is
 * sometimes away. No good image is ever quarantined, and no bad one runs at the end.
 */
@Order(2)
class LateFailuresModelIT extends LabTest {
  private static final long SEED = Long.getLong("model.seed", 1);
  private static final int STEPS = Integer.getInteger("model.steps", 14);
  private static final List<String> NAMES = List.of("web", "worker");

  private final Path shared = Lab.directory("shared");
  private final Random random = new Random(SEED);
  private final Map<String, String> versionsByDigest = new HashMap<>();
  private final List<String> steps = new ArrayList<>();

  @Test
  @Timeout(value = 1, unit = TimeUnit.DAYS) // Each step has a deadline of its own.
  void noGoodImageIsQuarantinedAndNoBadOneRunsAtTheEnd() {
    use(ImageStore.values()[(int) (SEED % 2)]);
    agent.env("DOCKER_DIGEST_SETTLE", "0s");
    push("good");
    engine.run(
        "web",
        app.latest(),
        "--network=none",
        "--restart=always",
        "--volume=" + shared + ":/shared");
    engine.run("worker", app.latest(), "--network=none", "--volume=" + shared + ":/shared");
    try {
      for (int step = 0; step < STEPS; step++) {
        takeStep();
        assertThat(quarantined()).noneMatch(version -> version.startsWith("good"));
      }
      while (served("web").startsWith("late")) {
        triggerLateFailure();
      }
      assertThat(NAMES).extracting(this::served).allMatch(version -> version.startsWith("good"));
      assertThat(sync().status()).isZero();
    } catch (AssertionError | RuntimeException failure) {
      throw new AssertionError(
          "with -Dmodel.seed=%d, after %s: %s"
              .formatted(SEED, String.join("\n", steps), failure.getMessage()),
          failure);
    }
  }

  private void takeStep() {
    switch (random.nextInt(9)) {
      case 0, 1 -> pushAndSync("good");
      case 2, 3 -> pushAndSync("late");
      case 4 -> pushAndSync("broken");
      case 5 -> triggerLateFailure();
      case 6, 7 -> outage();
      default -> {
        steps.add("restart by hand");
        engine.docker("restart", NAMES.get(random.nextInt(NAMES.size())));
        sync();
      }
    }
  }

  private void pushAndSync(String kind) {
    push(kind);
    sync();
  }

  private void push(String kind) {
    String version = kind + versionsByDigest.size();
    String crash = kind.equals("broken") ? "/version" : "/shared/crash-" + version;
    TestImage image =
        app.image(version)
            .crashingOnceExists(crash, "/shared/outage")
            .healthyIf("test ! -e " + crash + " -a ! -e /shared/outage");
    versionsByDigest.put(app.push(image).digest(), version);
    steps.add("push " + version);
  }

  private void triggerLateFailure() {
    String version = served("web");
    if (version.startsWith("late")) {
      steps.add("crash " + version);
      Lab.write(shared.resolve("crash-" + version), "");
      engine.docker("wait", "worker");
      sync();
      assertThat(quarantined()).contains(version);
      assertThat(NAMES).extracting(this::served).doesNotContain(version);
    }
  }

  /**
   * A run comes during the outage. Afterwards, a crash that it caused looks like the image's own.
   */
  private void outage() {
    steps.add("outage");
    Path outage = Lab.write(shared.resolve("outage"), "");
    engine.docker("wait", "worker");
    if (random.nextBoolean()) {
      push("good");
    }
    for (int run = random.nextInt(2); run >= 0; run--) {
      sync();
    }
    Unchecked.run(() -> Files.delete(outage));
    steps.add("the outage ends");
    Lab.await("runs that pass").until(() -> isRunning("web") && sync().status() == 0);
    if (!isRunning("worker")) {
      // The agent starts only what it has stopped, and not a container that crashed beside it.
      engine.docker("start", "worker");
    }
    if (random.nextBoolean()) {
      endRetryDelay();
    }
  }

  private void endRetryDelay() {
    steps.add("the retry delay ends");
    state()
        .images()
        .update(
            Reference.parse(app.latest()),
            record -> {
              DeployState old = record.deployed();
              return record.with(
                  new DeployState(
                      old.kept(),
                      old.pulled(),
                      old.servicesBefore(),
                      old.last(),
                      Retry.NONE,
                      old.failedPins(),
                      old.deferred()));
            });
  }

  private Ran sync() {
    Ran ran = agent.json("sync", "--restart", app.latest());
    steps.add(
        "sync: " + ran.image().path("changes") + " " + ran.image().at("/error/message").asText());
    return ran;
  }

  private boolean isRunning(String name) {
    return engine.container(name).at("/State/Status").asText().equals("running");
  }

  private String served(String name) {
    Lab.await(name + " runs").until(() -> isRunning(name));
    return engine.versionServedBy(name);
  }

  private List<String> quarantined() {
    return state().images().get(Reference.parse(app.latest())).quarantine().stream()
        .map(version -> versionsByDigest.get(version.digest().toString()))
        .toList();
  }

  private State state() {
    return new State(agent.stateDirectory(), Clock.systemUTC(), new RecordCache());
  }
}
