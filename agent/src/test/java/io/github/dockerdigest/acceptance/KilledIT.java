package io.github.dockerdigest.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.ImageStore;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.WireRequest;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Wherever SIGKILL hits the agent, one more run leaves one running container, with its data. */
@Order(1)
@Execution(ExecutionMode.CONCURRENT)
class KilledIT extends RestartTest {
  /** Just before or just after the engine carries out one of the agent's changes. */
  private record Moment(int step, boolean after, String request) {}

  /** Each kill costs a JVM, so by default a case takes a third of the steps on containers. */
  private static final boolean EVERYWHERE =
      Boolean.getBoolean("kill.everywhere") || System.getenv("LAB_ALL") != null;

  private static final int SHARES = 3;

  /**
   * A bad container may be gone before the agent checks it (two steps), stops it and removes it.
   */
  private static final int OPTIONAL_STEPS = 4;

  private ScriptedServer proxy;
  private String good = "1";

  @OnBothStores(byDefault = ImageStore.CLASSIC)
  void duringAnUpdate() {
    killAtEveryMoment("--restart=always", this::pushGood);
  }

  @OnBothStores(byDefault = ImageStore.CONTAINERD)
  void duringARollback() {
    killAtEveryMoment("--restart=always", this::pushBad);
  }

  @Test
  void duringTheUpdateOfAnAutoRemovedContainer() {
    use(ImageStore.CONTAINERD);
    killAtEveryMoment("--rm", this::pushGood);
  }

  @Test
  void duringTheRollbackOfAnAutoRemovedContainer() {
    killAtEveryMoment("--rm", this::pushBad);
  }

  @Test
  void duringARollbackByCommand() {
    Runnable regretAnUpdate =
        () -> {
          app.push(app.image(Lab.unique("regretted")));
          update().exits(2);
        };
    killAtEveryMoment("--restart=no", regretAnUpdate, "rollback", app.latest());
  }

  private void killAtEveryMoment(String option, Runnable push) {
    killAtEveryMoment(option, push, updateCommand());
  }

  private void killAtEveryMoment(String option, Runnable push, String... command) {
    runFirstVersion(option, "--volume=/data");
    write("web", "/data/file", "kept");
    proxy = proxyEngine();
    // From the third update on there is an old image to remove, and each takes the same steps.
    for (int round = 0; round < 2; round++) {
      pushGood();
      update().exits(2);
    }

    push.run();
    List<Moment> moments = survey(command);
    assertThat(moments).extracting(Moment::request).anyMatch(line -> line.contains("/stop"));
    int certainSteps = moments.get(moments.size() - 1).step() - OPTIONAL_STEPS;
    for (Moment moment : EVERYWHERE ? moments : shareOfThisStore(moments)) {
      push.run();
      assertThat(agent.killedAt(proxy, moment.step(), moment.after(), command))
          .matches(ran -> ran.wasKilled() || moment.step() > certainSteps, "killed at " + moment);
      Ran next = update();

      assertThat(engine.containerNames())
          .as("after %s and %s", moment, next)
          .containsExactly("web");
      assertThat(engine.tryDocker("exec", "web", "cat", "/data/file", "/version").output())
          .as("after %s and %s", moment, next)
          .isEqualTo("kept\n" + good);
      assertThat(engine.versionOf(app.latest())).as("the tag after %s", moment).isEqualTo(good);
      update().exits(0);
    }
  }

  /**
   * Lists the moments of an undisturbed run. "Before a step" is left out where the agent has stored
   * nothing since the last one, because it is then the same as "after the last step".
   */
  private List<Moment> survey(String... command) {
    List<Moment> moments = new CopyOnWriteArrayList<>();
    AtomicInteger steps = new AtomicInteger();
    AtomicReference<Map<Path, String>> stored = new AtomicReference<>();
    proxy.on(
        WireRequest::mutates,
        request -> {
          int step = steps.incrementAndGet();
          Map<Path, String> now = agent.storedState();
          if (!now.equals(stored.getAndSet(now))) {
            moments.add(new Moment(step, false, request.line()));
          }
          moments.add(new Moment(step, true, request.line()));
          return engine.send(request);
        });
    agent.run(command);
    proxy.clearScript();
    return moments;
  }

  private List<Moment> shareOfThisStore(List<Moment> moments) {

    return moments.stream()
        .filter(moment -> moment.request().contains(" /containers/"))
        .filter(moment -> moment.step() % SHARES == engine.store().ordinal())
        .toList();
  }

  private void pushGood() {
    good = Lab.unique("good");
    app.push(app.image(good));
  }

  private void pushBad() {
    app.push(exiting(Lab.unique("bad")));
  }
}
