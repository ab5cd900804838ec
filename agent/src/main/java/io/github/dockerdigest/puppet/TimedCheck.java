package io.github.dockerdigest.puppet;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.inventory.Inventory;
import io.github.dockerdigest.reconcile.ImageReport;
import io.github.dockerdigest.reconcile.Reconciler;
import io.github.dockerdigest.reconcile.Request;
import io.github.dockerdigest.reconcile.Target;
import io.github.dockerdigest.spec.Caller;
import io.github.dockerdigest.state.State;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks every image for the {@code docker_image_digests} fact, until a deadline. The results so
 * far can be stored at any time. It starts with the images that the last check did not reach, so
 * that a few short checks cover a large host.
 */
final class TimedCheck {
  private final Reconciler reconciler;
  private final State state;
  private final Deadline end;
  private final Deadline halfTime;
  private final Map<Target, ImageReport> reports = new ConcurrentHashMap<>();
  private volatile @Nullable List<Target> targets;

  /** No image is started after {@code end}, and no registry is waited for beyond it. */
  TimedCheck(Reconciler reconciler, State state, Deadline end) {
    this.reconciler = reconciler;
    this.state = state;
    this.end = end;
    this.halfTime = Deadline.after(end.remaining().dividedBy(2));
  }

  void run() {
    Inventory inventory = reconciler.inventory();
    List<Target> all = reconciler.targets(Request.allImages(Caller.PUPPET), inventory);
    targets = all;
    Reconciler run =
        reconciler.with(reconciler.observer().until(end)).withRunImages(Target.specsOf(all));
    Set<String> reached = Set.copyOf(state.lastResults().read().checked());
    Threads.map(
        all.stream()
            .sorted(Comparator.comparing(target -> reached.contains(target.name())))
            .toList(),
        Reconciler.CONCURRENT_CHECKS,
        target -> check(run, target, inventory).map(report -> reports.put(target, report)));
  }

  /** Stores the results so far, and returns the fact. */
  JsonNode record() {
    List<Target> all = targets;
    if (all == null) {
      return reconciler.recorder().lastKnownFact();
    }
    Map<Target, ImageReport> done = Map.copyOf(reports);
    AgentException late = new AgentException(ErrorCode.CHECK_TIMEOUT, "not checked yet");
    return reconciler
        .recorder()
        .recordPartialFact(
            reconciler.markUnfinished(
                all.stream().flatMap(target -> Stream.ofNullable(done.get(target))).toList()),
            all.stream()
                .filter(target -> !done.containsKey(target))
                .map(target -> ImageReport.failed(target.name(), late))
                .toList());
  }

  private Optional<ImageReport> check(Reconciler run, Target target, Inventory inventory) {
    if (!(target instanceof Target.Image image)) {
      return Optional.of(((Target.Reported) target).report());
    }
    if (end.passed()) {
      return Optional.empty();
    }
    boolean startedLate = halfTime.passed();
    ImageReport report;
    try {
      report = ImageReport.of(run.plan(image.spec(), inventory));
    } catch (AgentException error) {
      report = ImageReport.failed(image.spec().image(), error);
    }
    // A check that started late had little time, so its timeout is not reported as a registry
    // error.
    boolean cutShort =
        startedLate && report.error() != null && report.error().kind() == ErrorKind.TIMEOUT;
    return cutShort ? Optional.empty() : Optional.of(report);
  }
}
