package io.github.dockerdigest.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.dockerdigest.lab.Artifact;
import io.github.dockerdigest.lab.LabTest;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestIndex;
import io.github.dockerdigest.lab.WireRequest;
import io.github.dockerdigest.lab.WireResponse;
import io.github.dockerdigest.model.Model.Restarts;
import io.github.dockerdigest.model.Model.Verdict;
import io.github.dockerdigest.model.Step.Command;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Timeout;

/**
 * Drives a real engine through random steps. After each run that completes:
 *
 * <ol>
 *   <li>the containers were restarted when, and only when, the {@link Model} says so;
 *   <li>a run with nothing to do has said so, has changed nothing and has cost one HEAD request;
 *   <li>each container is there once, and runs good content with its data.
 * </ol>
 */
@Order(2)
class ModelIT extends LabTest {
  private static final long SEED = Long.getLong("model.seed", 1);
  private static final int STEPS = Integer.getInteger("model.steps", 30);
  private static final List<String> STORES =
      List.of(System.getProperty("model.stores", "classic,containerd").split(","));
  private static final List<String> CONTAINERS = List.of("web", "worker");

  private final Model model = new Model();

  /** By top-level digest: the containerd store shows no labels of some recompressed images. */
  private final Map<String, String> versions = new HashMap<>();

  private ScriptedServer proxy;
  private int pushes;

  /** Whether the agent has seen the registry's digest beside what the local tag has now. */
  private boolean explained;

  @OnBothStores
  @Timeout(value = 1, unit = TimeUnit.DAYS) // Each step has a deadline of its own.
  void thePromisesHoldAfterEveryRun() {
    assumeTrue(STORES.contains(engine.store().toString()));
    setUp();
    List<Step> steps = Step.random(SEED, STEPS);
    int taken = 0;
    try {
      while (taken < steps.size()) {
        take(steps.get(taken++));
      }
      take(new Step.Run(Command.SYNC));
    } catch (AssertionError | RuntimeException failure) {
      throw new AssertionError(recipe(steps.subList(0, taken)) + failure.getMessage(), failure);
    }
  }

  private void setUp() {
    app.push(image(Build.FIRST));
    engine.run("web", app.latest(), "--network=none", "--volume=/data", "--restart=always");
    engine.run("worker", app.latest(), "--network=none", "--volume=/data", "--rm", "-eSECOND=1");
    CONTAINERS.forEach(
        name -> engine.docker("exec", name, "sh", "-c", "echo " + name + " >/data/owner"));
    proxy = proxyEngine();
    agent.env("DOCKER_DIGEST_SETTLE", "0s");
    take(new Step.Run(Command.SYNC));
  }

  private void take(Step step) {
    if (step instanceof Step.Push push) {
      versions.put(app.push(image(push.build())).digest(), push.build().toString());
      model.pushed(push.build());
      explained = false;
    } else if (step instanceof Step.PushMetadata push) {
      pushMetadata(push.what());
      explained = false;
    } else if (step instanceof Step.Outage outage) {
      app.front().clearScript();
      app.front().on(request -> outage.begins(), request -> WireResponse.of(503));
      model.outage(outage.begins());
    } else if (step instanceof Step.PullByHand && model.reachable()) {
      engine.docker("pull", app.latest());
      model.pulledByHand();
      explained = false;
    } else if (step instanceof Step.Unquarantine) {
      agent.run("unquarantine", app.latest()).succeeds();
      model.unquarantined();
    } else if (step instanceof Step.Run run) {
      check(run.command(), () -> agent.run(arguments(run.command())));
    } else if (step instanceof Step.Kill kill) {
      String[] arguments = arguments(kill.command());
      check(kill.command(), () -> agent.killedAt(proxy, kill.change(), kill.after(), arguments));
    }
  }

  private void check(Command command, Supplier<Ran> run) {
    int engineBefore = proxy.requests().size();
    int registryBefore = app.front().requests().size();
    Ran ran = run.get();
    if (ran.wasKilled()) {
      model.killed(command);
      explained = false;
      return;
    }
    List<WireRequest> changes =
        proxy.requests().stream().skip(engineBefore).filter(WireRequest::mutates).toList();
    try {
      String tag =
          versions.getOrDefault(
              engine.image(app.latest()).path("Id").asText(), engine.versionOf(app.latest()));
      model.completed(command, new Model.Seen(tag, served(), verdict(ran), restarts(changes)));
      if (verdict(ran) == Verdict.QUIET) {
        assertThat(changes).as("changes in a quiet run").isEmpty();
      }
      if (verdict(ran) == Verdict.QUIET && explained) {
        assertThat(app.front().requests().stream().skip(registryBefore))
            .extracting(WireRequest::line)
            .containsExactly("HEAD /v2/" + app.path() + "/manifests/latest");
      }
    } catch (AssertionError broken) {
      throw new AssertionError(broken.getMessage() + "\nafter " + ran + changes, broken);
    }
    explained = command == Command.SYNC && model.reachable();
  }

  /** The one version that all containers read from their own files, beside their data. */
  private String served() {
    assertThat(engine.containerNames()).containsExactlyInAnyOrderElementsOf(CONTAINERS);
    List<String> answers =
        CONTAINERS.stream()
            .map(name -> engine.docker("exec", name, "cat", "/data/owner", "/version"))
            .toList();
    String version = answers.get(0).replaceFirst(".*\n", "");
    assertThat(answers).containsExactly("web\n" + version, "worker\n" + version);
    return version;
  }

  private static Verdict verdict(Ran ran) {
    assertThat(ran.status()).isIn(0, 2, 4, 6);
    if (ran.status() >= 4) {
      return Verdict.FAILED;
    }
    return ran.status() == 2 ? Verdict.CHANGED : Verdict.QUIET;
  }

  private static Restarts restarts(List<WireRequest> changes) {
    List<String> lines = changes.stream().map(WireRequest::line).toList();
    if (lines.stream().noneMatch(line -> line.contains(" /containers/"))) {
      return Restarts.NONE;
    }
    long starts = lines.stream().filter(line -> line.endsWith("/start")).count();
    return starts == CONTAINERS.size() ? Restarts.EACH_ONCE : Restarts.OTHER;
  }

  private String[] arguments(Command command) {
    return command == Command.SYNC
        ? new String[] {"sync", app.latest(), "--restart", "--detailed-exitcodes"}
        : new String[] {"rollback", app.latest(), "--detailed-exitcodes"};
  }

  private void pushMetadata(Step.Metadata what) {
    TestImage image = image(model.offered());
    String unique = "push " + ++pushes;
    Artifact pushed =
        app.push(
            switch (what) {
              case ATTESTATION -> TestIndex.of(image).attested(unique);
              case OTHER_PLATFORM -> TestIndex.of(image, app.image(unique).foreign());
              case COMPRESSION -> image.recompressed();
            });
    versions.put(pushed.digest(), model.offered().toString());
  }

  private TestImage image(Build build) {
    TestImage image = app.image(build.toString());
    return switch (build.flaw()) {
      case NONE -> image;
      case EXITS -> image.exiting();
      case CANNOT_START -> image.with("{'Entrypoint':['/missing']}");
      case EXITS_IN_THE_SECOND_CONTAINER -> image.exitingWhereSet("SECOND");
    };
  }

  private String recipe(List<Step> steps) {
    return IntStream.range(0, steps.size())
        .mapToObj(at -> "%4d %s%n".formatted(at + 1, steps.get(at)))
        .collect(
            Collectors.joining(
                "",
                "repeat with -Dmodel.seed=%d -Dmodel.steps=%d -Dmodel.stores=%s%n"
                    .formatted(SEED, steps.size(), engine.store()),
                ""));
  }
}
