package io.github.dockerdigest.execute;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.DeployedWorkload;
import io.github.dockerdigest.plan.Event;
import io.github.dockerdigest.plan.HookResult;
import io.github.dockerdigest.plan.ImageRecord;
import io.github.dockerdigest.plan.JournalEntry;
import io.github.dockerdigest.plan.Step;
import io.github.dockerdigest.plan.Update;
import io.github.dockerdigest.plan.Update.ImageChange;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.spec.Hooks;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.spec.UpdatePolicy;
import io.github.dockerdigest.state.RecordCache;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.workload.Unhealthy;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Crashes the executor before and after every effect, with a real journal and a fake host. */
class ExecutorTest {
  private static final List<String> WORKLOADS = List.of("api", "web");

  private static final UpdatePolicy WITH_HOOKS =
      UpdatePolicy.EMPTY.with(
          PolicyKey.HOOKS,
          "{before-stop: {host: [a]}, before-start: {run: [b]}, after-update: {exec: [c]},"
              + " after-rollback: {exec: [d]}}");
  private static final Hooks HOOKS = WITH_HOOKS.hooks();

  @TempDir Path directory;

  /** Not an exception, so that nothing in the executor can handle it. */
  @SuppressWarnings("serial")
  private static final class Crash extends Error {}

  /** Each workload has its own image. A workload is "old", "new" or "down". */
  private static final class FakeHost implements StepRunner {
    final Map<String, String> tags = new TreeMap<>(Map.of("api", "old", "web", "old"));
    final Map<String, String> running = new TreeMap<>(tags);
    final List<String> replaced = new ArrayList<>();
    final List<Integer> hooksRun = new ArrayList<>();
    final List<Integer> hooksEnded = new ArrayList<>();
    String badImage = "";
    boolean failsOnOld;
    boolean hasTemporaryContainers;
    int crashAt = -1;
    int moment;

    @Override
    public void run(Step step) {
      String name = WORKLOADS.get(step.target());
      effect(
          () -> {
            switch (step.kind()) {
              case TAG -> tags.put(name, "new");
              case RESTORE_TAG -> tags.put(name, "old");
              case PREPARE -> hasTemporaryContainers = true;
              case STOP -> running.put(name, "down");
              case REPLACE, RESTORE -> start(name);
              default -> assertThat(running.get(name)).isEqualTo(tags.get(name));
            }
          });
    }

    private void start(String name) {
      replaced.add(name);
      running.put(name, tags.get(name));
      if (name.equals(badImage) && (failsOnOld || tags.get(name).equals("new"))) {
        running.put(name, "down");
        throw new Unhealthy(name + " exited", List.of());
      }
    }

    private void effect(Runnable change) {
      crashIfDue();
      try {
        change.run();
      } finally {
        crashIfDue();
      }
    }

    private void crashIfDue() {
      if (moment++ == crashAt) {
        throw new Crash();
      }
    }

    @Override
    public HookResult runHook(int index) {
      effect(() -> hooksRun.add(index));
      return HookResult.exited(index, HOOKS.all().get(index), 0, List.of());
    }

    @Override
    public HookResult endHook(int index) {
      hooksEnded.add(index);
      return HookResult.incomplete(index, HOOKS.all().get(index), "was interrupted", List.of());
    }

    @Override
    public void cleanUpHook(int index) {
      effect(() -> {});
    }

    @Override
    public boolean isDown(Step step) {
      return running.get(WORKLOADS.get(step.target())).equals("down");
    }

    @Override
    public void cleanUp(boolean rolledBack) {
      effect(() -> hasTemporaryContainers = false);
    }

    @Override
    public void trimKeptImages(Reference image, int keep) {
      effect(() -> {});
    }

    @Override
    public void removeUnusedImages(ImageChange change) {}

    @Override
    public void requireEngine() {}

    @Override
    public boolean awaitEngine() {
      return true;
    }
  }

  @ParameterizedTest
  @CsvSource({"'', false", "'', true", "api, false", "web, false", "web, true"})
  void oneMoreRunAfterAnyCrashLeavesAllOldOrAllNew(String badImage, boolean reboot) {
    for (int moment = 0; ; moment++) {
      State state = state("crash-" + moment);
      FakeHost host = new FakeHost();
      host.badImage = badImage;
      host.crashAt = moment;
      if (!(execute(state.journal().begin(entry()), state, host) instanceof Crash)) {
        assertThat(moment).as("moments").isGreaterThan(20);
        return;
      }
      if (reboot) {
        host.running.replaceAll((name, version) -> "down");
      }

      Throwable error =
          execute(state.journal().entryOf(entry().update()).orElseThrow(), state, host);

      String expected = badImage.isEmpty() ? "new" : "old";
      assertThat(host.running.values()).as("after moment %d", moment).containsOnly(expected);
      assertThat(host.tags.values()).containsOnly(expected);
      assertThat(host.hasTemporaryContainers).isFalse();
      assertThat(error == null).isEqualTo(badImage.isEmpty());
      assertThat(state.journal().unfinished()).isEmpty();
      assertThat(WORKLOADS)
          .allSatisfy(
              name ->
                  assertThat(state.images().get(Reference.parse(name)).quarantine())
                      .hasSize(name.equals(badImage) ? 1 : 0));
      assertThat(state.history().events())
          .extracting(event -> event.image().familiar() + " " + event.action())
          .containsExactly(
              WORKLOADS.stream()
                  .map(name -> name + ":latest " + (badImage.isEmpty() ? "updated" : "rolled_back"))
                  .toArray(String[]::new));
    }
  }

  @ParameterizedTest
  @CsvSource({"''", "web"})
  void afterAnyCrashNoHookRunsTwiceAndNothingStaysStopped(String badImage) {
    Update plain = entry().update();
    Update update = Update.of(plain.images(), plain.workloads(), WITH_HOOKS);
    for (int moment = 0; ; moment++) {
      State state = state("crash-" + moment);
      FakeHost host = new FakeHost();
      host.badImage = badImage;
      host.crashAt = moment;
      if (!(execute(state.journal().begin(JournalEntry.of(update, List.of())), state, host)
          instanceof Crash)) {
        assertThat(host.hooksRun).containsExactly(0, 1, badImage.isEmpty() ? 2 : 3);
        return;
      }

      execute(state.journal().entryOf(update).orElseThrow(), state, host);

      assertThat(host.hooksRun).as("after moment %d", moment).doesNotHaveDuplicates();
      String version = host.tags.get("api");
      assertThat(host.running.values()).as("after moment %d", moment).containsOnly(version);
      assertThat(version.equals("old") || host.hooksRun.contains(1)).as("migrated").isTrue();
      assertThat(state.images().get(Reference.parse("api")).quarantine()).isEmpty();
      assertThat(state.journal().unfinished()).isEmpty();
    }
  }

  @Test
  void aCancelledUpdateEndsItsMigrationAndStartsTheOldContentAgain() {
    Update update = Update.of(entry().update().images(), entry().update().workloads(), WITH_HOOKS);
    State state = state("state");
    FakeHost host = new FakeHost();
    host.running.replaceAll((name, version) -> "down");
    JournalEntry migrating =
        JournalEntry.of(update, List.of())
            .at(update.steps().indexOf(new Step(Step.Kind.STOP, 0)))
            .with(HookResult.started(1));

    Throwable error =
        execute(
            state
                .journal()
                .begin(migrating.cancelled(new AgentException(ErrorCode.UNVERIFIED, "unsigned"))),
            state,
            host);

    assertThat(error).hasMessageStartingWith("unsigned; rolled back");
    assertThat(host.hooksEnded).containsExactly(1);
    assertThat(host.running.values()).containsOnly("old");
    assertThat(state.images().get(Reference.parse("api")).quarantine()).isEmpty();
  }

  @Test
  void aResumedUpdateSkipsAWorkloadThatIsDone() {
    State state = state("state");
    FakeHost host = new FakeHost();
    host.running.put("api", "new");

    execute(
        state
            .journal()
            .begin(entry().at(entry().update().steps().indexOf(new Step(Step.Kind.REPLACE, 1)))),
        state,
        host);

    assertThat(host.replaced).containsExactly("web");
  }

  @Test
  void aFailureBesideOtherUpdatesIsRolledBackButNotQuarantined() {
    State state = state("state");
    FakeHost host = new FakeHost();
    host.badImage = "api";
    Executor executor =
        new Executor(state.journal().begin(entry()), state, host, () -> false, false);

    assertThatThrownBy(executor::execute)
        .hasMessage("api exited; rolled back api:latest, web:latest");

    assertThat(executor.needsRetryAlone()).isTrue();
    assertThat(host.running.values()).containsOnly("old");
    assertThat(state.images().get(Reference.parse("api")).quarantine()).isEmpty();
  }

  @Test
  void aLastTryThatFailsBesideARollbackIsHeldAndNotQuarantined() {
    State state = state("state");
    FakeHost host = new FakeHost();
    host.badImage = "api";
    Executor executor =
        new Executor(state.journal().begin(entry()), state, host, () -> false, true);

    assertThatThrownBy(executor::execute).hasMessageContaining("may not be the cause");

    assertThat(executor.needsRetryAlone()).isFalse();
    assertThat(state.images().get(Reference.parse("api")).quarantine()).isEmpty();
  }

  @Test
  void aFailureOnThePreviousContentTooHoldsTheImageAndNotesTheWorkloadAsDown() {
    State state = state("state");
    FakeHost host = new FakeHost();
    host.badImage = "api";
    host.failsOnOld = true;
    Executor executor =
        new Executor(state.journal().begin(entry()), state, host, () -> false, false);

    assertThatThrownBy(executor::execute).hasMessageContaining("may not be the cause");

    ImageRecord record = state.images().get(Reference.parse("api"));
    assertThat(executor.needsRetryAlone()).isFalse();
    assertThat(record.quarantine()).isEmpty();
    assertThat(record.deployed().retry().attempts()).isEqualTo(1);
    assertThat(record.deployed().last().workloads())
        .singleElement()
        .matches(DeployedWorkload::leftDown);
  }

  private State state(String name) {
    return new State(directory.resolve(name), Clock.systemUTC(), new RecordCache());
  }

  private static Throwable execute(JournalEntry entry, State state, FakeHost host) {
    return catchThrowable(new Executor(entry, state, host, () -> true, false)::execute);
  }

  private static JournalEntry entry() {
    List<Workload> workloads =
        WORKLOADS.stream()
            .map(
                name ->
                    new Workload(
                        Workload.Kind.CONTAINER, name, Reference.parse(name), true, Json.object()))
            .toList();
    return JournalEntry.of(
        Update.of(
            WORKLOADS.stream().map(ExecutorTest::change).toList(), workloads, UpdatePolicy.EMPTY),
        List.of());
  }

  private static Update.ImageChange change(String name) {
    Digest digest = Digest.of(name);
    ImageVersion version =
        new ImageVersion(digest, new Content(digest, digest, Platform.parse("linux/amd64"), ""));
    Event event =
        new Event(
            Instant.EPOCH,
            Reference.parse(name),
            Event.Action.UPDATED,
            null,
            digest,
            "new content",
            List.of(name),
            "command");
    return new Update.ImageChange(
        event, List.of(), List.of(version), List.of(), UpdatePolicy.EMPTY, null);
  }
}
