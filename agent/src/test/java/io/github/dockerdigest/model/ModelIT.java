package io.github.dockerdigest.model;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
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
import io.github.dockerdigest.model.Step.Fault;
import java.io.IOException;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Drives a real engine through random steps. After each step, no service has lost its data or runs
 * twice, and {@code check} agrees with the engine. After each run that is not killed:
 *
 * <ol>
 *   <li>the containers were restarted when, and only when, the {@link Model} says so;
 *   <li>a run with nothing to do has said so, has changed nothing and has cost one HEAD request;
 *   <li>each container is there once, and runs good content with its data;
 *   <li>the run's report agrees with the engine.
 * </ol>
 */
@Order(1)
@Execution(ExecutionMode.CONCURRENT)
class ModelIT extends LabTest {
  private static final long SEED = Long.getLong("model.seed", 1);
  private static final int STEPS = Integer.getInteger("model.steps", 30);
  private static final List<String> STORES =
      List.of(System.getProperty("model.stores", "classic,containerd").split(","));
  private static final Set<Fault> SIGNALS = Set.of(Fault.INT, Fault.TERM, Fault.HUP);

  private final Model model = new Model();

  /** By top-level digest: the containerd store shows no labels of some recompressed images. */
  private final Map<String, String> versions = new HashMap<>();

  private final Map<Fault, Integer> faultCounts = new EnumMap<>(Fault.class);
  private ScriptedServer proxy;
  private Services services;
  private Faults faults;
  private int pushes;

  /** Whether the agent has seen the registry's digest beside what the local tag has now. */
  private boolean explained;

  /** Whether a run was killed, and none has ended since. */
  private boolean interrupted;

  @OnBothStores
  @Timeout(value = 1, unit = TimeUnit.DAYS) // Each step has a deadline of its own.
  void thePromisesHoldAfterEveryStep() {
    assumeTrue(STORES.contains(engine.store().toString()));
    setUp();
    // Each store takes other steps, which doubles what a short run covers.
    List<Step> steps = Step.random(2 * SEED + engine.store().ordinal(), STEPS);
    int taken = 0;
    try {
      while (taken < steps.size()) {
        take(steps.get(taken++));
        assertInvariants();
        if (taken % 100 == 0) {
          System.out.printf(
              "%s: %d steps, with these faults: %s%n", engine.store(), taken, faultCounts);
        }
      }
      take(new Step.Run(Command.SYNC));
    } catch (AssertionError | RuntimeException failure) {
      throw new AssertionError(recipe(steps.subList(0, taken)) + failure.getMessage(), failure);
    }
  }

  private void setUp() {
    versions.put(app.push(image(Build.FIRST)).digest(), Build.FIRST.toString());
    services = new Services(engine, app.latest());
    proxy = connect(ScriptedServer.onUnixSocket(this::forwardAndLook));
    faults = new Faults(agent, engine, proxy, services);
    agent.env("DOCKER_DIGEST_SETTLE", "0s");
    take(new Step.Run(Command.SYNC));
  }

  /** Two containers can come to run at once only by a start. */
  private WireResponse forwardAndLook(WireRequest request) throws IOException {
    WireResponse response = engine.send(request);
    if (request.line().endsWith("/start")) {
      services.assertNoneLostOrRunningTwice();
    }
    return response;
  }

  private void take(Step step) {
    if (step instanceof Step.Push push) {
      versions.put(app.push(image(push.build())).digest(), push.build().toString());
      model.pushed(push.build());
    } else if (step instanceof Step.PushMetadata push) {
      pushMetadata(push.what());
    } else if (step instanceof Step.Outage outage) {
      app.front().clearScript();
      app.front().on(request -> outage.begins(), request -> WireResponse.of(503));
      model.outage(outage.begins());
    } else if (step instanceof Step.PullByHand && model.reachable()) {
      engine.docker("pull", app.latest());
      model.pulledByHand();
    } else if (step instanceof Step.Unquarantine) {
      agent.run("unquarantine", app.latest()).succeeds();
      model.unquarantined();
    } else if (step instanceof Step.Prune prune) {
      engine.prune(prune.allImages());
      model.pruned(prune.allImages());
    } else if (step instanceof Step.Run run) {
      check(run.command(), () -> new Faults.Result(agent.run(arguments(run.command())), null));
      return;
    } else if (step instanceof Step.Disturb disturb) {
      check(disturb.command(), () -> faults.run(disturb, arguments(disturb.command())));
      return;
    }
    explained &= step instanceof Step.Outage || step instanceof Step.Unquarantine;
  }

  private void check(Command command, Supplier<Faults.Result> run) {
    int registryBefore = app.front().requests().size();
    proxy.forgetRequests();
    Faults.Result result = run.get();
    Ran ran = result.ran();
    Fault fault = result.fault();
    List<WireRequest> changes = proxy.requests().stream().filter(WireRequest::mutates).toList();
    boolean wasExplained = explained;
    explained = command == Command.SYNC && model.reachable() && fault == null;
    interrupted = ran.wasKilled();
    if (fault != null) {
      faultCounts.merge(fault, 1, Integer::sum);
    }
    try {
      if (interrupted) {
        model.killed(command);
      } else if (fault != null && SIGNALS.contains(fault)) {
        model.signalled(command, new Model.Seen(tag(), services.served(), null, null));
      } else {
        if (fault == Fault.PRUNE || fault == Fault.PRUNE_ALL) {
          model.prunedDuringRun();
        }
        String served = services.served();
        model.completed(
            command,
            new Model.Seen(tag(), served, verdict(ran), fault == null ? restarts(changes) : null));
        assertReportAgrees(ran.image(), served);
        if (verdict(ran) == Verdict.QUIET) {
          assertThat(changes).as("changes in a quiet run").isEmpty();
        }
        if (verdict(ran) == Verdict.QUIET && wasExplained) {
          assertThat(app.front().requests().stream().skip(registryBefore))
              .extracting(WireRequest::line)
              .containsExactly("HEAD /v2/" + app.path() + "/manifests/latest");
        }
      }
    } catch (AssertionError broken) {
      throw new AssertionError(broken.getMessage() + "\nafter " + ran + changes, broken);
    }
  }

  /** Only a kill may leave a service down, and {@code check} then says so. */
  private void assertInvariants() {
    services.assertNoneLostOrRunningTwice();
    JsonNode report = agent.json("check", "--offline").image();
    if (report.at("/error/message").asText().contains("was interrupted")) {
      assertThat(interrupted).as("a run was killed, as %s says", report).isTrue();
    } else {
      assertThat(services.allRun()).as("all services run, as %s says", report).isTrue();
      assertStaleness(report);
    }
  }

  private void assertReportAgrees(JsonNode report, String served) {
    assertStaleness(report);
    String changes = report.path("changes").toString();
    if (changes.contains("restarted")
        || report.at("/error/message").asText().contains("; rolled back")) {
      assertThat(served).as("what runs after %s", report).isEqualTo(tag());
    }
    if (report.path("status").asText().equals("current")
        && report.path("error").isNull()
        && model.reachable()
        && !changes.contains("rolled back")) {
      assertThat(served).as("what runs after %s", report).isEqualTo(model.offered().toString());
    }
  }

  private void assertStaleness(JsonNode report) {
    Map<String, Boolean> stale = new HashMap<>();
    for (String name : Services.NAMES) {
      String runs = versionOf(engine.container(name).path("Image").asText());
      stale.put(
          name,
          engine.hasImage(app.latest())
              && !report.path("detail").asText().contains("the local tag has quarantined content")
              && !runs.equals(tag()));
    }
    assertThatImage(report).hasContainers(stale);
  }

  private String tag() {
    return engine.hasImage(app.latest())
        ? versionOf(engine.image(app.latest()).path("Id").asText())
        : "null";
  }

  private String versionOf(String imageId) {
    return versions.computeIfAbsent(imageId, engine::versionOf);
  }

  private static Verdict verdict(Ran ran) {
    assertThat(ran.status()).isIn(0, 2, 4, 6);
    if (ran.status() >= 4) {
      return Verdict.FAILED;
    }
    return ran.status() == 2 ? Verdict.CHANGED : Verdict.QUIET;
  }

  /** A pause container is started by its name, and the others by id. */
  private static Restarts restarts(List<WireRequest> changes) {
    List<String> lines = changes.stream().map(WireRequest::line).toList();
    if (lines.stream().noneMatch(line -> line.contains(" /containers/"))) {
      return Restarts.NONE;
    }
    long starts =
        lines.stream().filter(line -> line.matches("POST /containers/\\w+/start")).count();
    return starts == Services.NAMES.size() ? Restarts.EACH_ONCE : Restarts.OTHER;
  }

  private String[] arguments(Command command) {
    return command == Command.SYNC
        ? new String[] {"sync", app.latest(), "--restart", "--detailed-exitcodes", "--json"}
        : new String[] {"rollback", app.latest(), "--detailed-exitcodes", "--json"};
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
      case EXITS_IN_THE_SECOND_CONTAINER -> image.exitingIfSet("SECOND");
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
