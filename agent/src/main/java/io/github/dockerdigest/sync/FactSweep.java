package io.github.dockerdigest.sync;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.workload.Inventory;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Checks every image for the fact, and can be read before it has ended. It begins with the images
 * that the last sweep did not reach, so a few short sweeps cover a host that one cannot.
 */
final class FactSweep {
  /**
   * How far a sweep has come.
   *
   * @param unchecked a result that says so, for each image that it has not reached
   */
  record Progress(List<ImageReport> checked, List<ImageReport> unchecked) {}

  private final Host host;
  private final Deadline end;
  private final Deadline halfTime;
  private final Map<Subject, ImageReport> reports = new ConcurrentHashMap<>();
  private volatile Optional<List<Subject>> subjects = Optional.empty();

  /** No check begins after {@code end}, and no registry is waited for beyond it. */
  FactSweep(Host host, Deadline end) {
    this.host = host.with(host.remote().until(end));
    this.end = end;
    this.halfTime = Deadline.after(end.remaining().dividedBy(2));
  }

  void run() {
    Inventory inventory = Inventory.of(host.engine());
    List<Subject> all = new Subjects(host, inventory, Sync.Request.of(List.of())).list();
    subjects = Optional.of(all);
    Set<String> done = Set.copyOf(host.state().lastResults().read().checked());
    Threads.map(
        all.stream().sorted(Comparator.comparing(each -> done.contains(nameOf(each)))).toList(),
        Sync.IMAGES_AT_ONCE,
        subject -> check(subject, inventory).map(report -> reports.put(subject, report)));
  }

  /** Empty until the engine has listed its workloads. */
  Optional<Progress> progress() {
    Optional<List<Subject>> all = subjects;
    Map<Subject, ImageReport> now = Map.copyOf(reports);
    AgentException late = new AgentException(ErrorKind.TIMEOUT, "not checked yet");
    return all.map(
        each ->
            new Progress(
                InterruptedUpdates.mark(
                    host,
                    each.stream()
                        .flatMap(one -> Optional.ofNullable(now.get(one)).stream())
                        .toList()),
                each.stream()
                    .filter(one -> !now.containsKey(one))
                    .map(one -> ImageReport.failed(nameOf(one), late))
                    .toList()));
  }

  private Optional<ImageReport> check(Subject subject, Inventory inventory) {
    if (!(subject instanceof Subject.Open open)) {
      return Optional.of(((Subject.Settled) subject).report());
    }
    if (end.passed()) {
      return Optional.empty();
    }
    boolean beganLate = halfTime.passed();
    ImageReport report = assess(open.goal(), inventory);
    // A check that had little time says nothing about its registry by running out of it.
    boolean cutShort =
        beganLate && report.error() != null && report.error().kind() == ErrorKind.TIMEOUT;
    return cutShort ? Optional.empty() : Optional.of(report);
  }

  private ImageReport assess(Goal goal, Inventory inventory) {
    try {
      return ImageReport.of(Assessor.assess(host, goal, inventory));
    } catch (AgentException failure) {
      return ImageReport.failed(goal.image(), failure);
    }
  }

  private static String nameOf(Subject subject) {
    return subject instanceof Subject.Open open
        ? open.goal().image().toString()
        : ((Subject.Settled) subject).report().image();
  }
}
