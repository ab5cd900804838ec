package io.github.dockerdigest.sync;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.workload.Inventory;
import io.github.dockerdigest.workload.Selection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** {@code check} and {@code sync}. One image's failure never stops the others. */
public final class Sync {
  static final int IMAGES_AT_ONCE = 32;

  /**
   * What a command asks for.
   *
   * @param images as typed
   */
  public record Request(List<String> images, List<Reference> localTags, Selection selection) {
    public static Request of(List<String> images) {
      return new Request(images, List.of(), Selection.NONE);
    }

    boolean isSweep() {
      return images.isEmpty()
          && Stream.concat(selection.containers().stream(), selection.services().stream())
              .allMatch(Selection.ALL::equals);
    }
  }

  private final Host host;

  public Sync(Host host) {
    this.host = host;
  }

  public List<ImageReport> check(List<String> images) {
    return survey(Request.of(images), found -> ImageReport.of(found, found.isBehind()));
  }

  public List<ImageReport> dryRun(Request request) {
    return survey(
        request,
        found -> {
          try {
            return ImageReport.of(found).after(new Updater(host, found).rehearse(), null);
          } catch (AgentException failure) {
            return ImageReport.of(found).after(List.of(), failure);
          }
        });
  }

  public List<ImageReport> sync(Request request) {
    return host.locked(
        () -> {
          Repairs repairs = Repairs.of(host, image -> true);
          return repairs.addedTo(
              survey(
                  request,
                  found ->
                      found.hasWork() && !repairs.failed(found.goal().image())
                          ? Convergence.of(host, found)
                          : ImageReport.of(found)));
        });
  }

  /** Assesses concurrently, then hands the images to {@code conclude} one at a time. */
  private List<ImageReport> survey(Request request, Function<Assessment, ImageReport> conclude) {
    Inventory inventory;
    try {
      inventory = Inventory.of(host.engine());
    } catch (AgentException failure) {
      if (request.images().isEmpty()) {
        throw failure;
      }
      return request.images().stream().map(text -> withoutEngine(text, failure)).toList();
    }
    host.state().ifPossible(() -> Repairs.warnOfStrays(host, inventory));
    List<Subject> subjects = new Subjects(host, inventory, request).list();
    List<Subject> distinct = subjects.stream().distinct().toList();
    List<Supplier<ImageReport>> conclusions =
        Threads.map(distinct, IMAGES_AT_ONCE, subject -> assess(subject, inventory, conclude));
    Map<Subject, ImageReport> reports = new HashMap<>();
    IntStream.range(0, distinct.size())
        .forEach(i -> reports.put(distinct.get(i), conclusions.get(i).get()));
    List<ImageReport> results =
        InterruptedUpdates.mark(
            host, subjects.stream().map(subject -> requireNonNull(reports.get(subject))).toList());
    if (!host.remote().offline()) {
      Fact.record(host, results, request.isSweep() ? Fact.Scope.EVERY_IMAGE : Fact.Scope.COMMAND);
    }
    return results;
  }

  private Supplier<ImageReport> assess(
      Subject subject, Inventory inventory, Function<Assessment, ImageReport> conclude) {
    if (subject instanceof Subject.Settled settled) {
      return settled::report;
    }
    Goal goal = ((Subject.Open) subject).goal();
    try {
      Assessment found = Assessor.assess(host, goal, inventory);
      return () -> conclude.apply(found);
    } catch (AgentException failure) {
      return () -> ImageReport.failed(goal.image(), failure);
    }
  }

  private static ImageReport withoutEngine(String text, AgentException noEngine) {
    try {
      return ImageReport.failed(Reference.parse(text), noEngine);
    } catch (AgentException invalid) {
      return ImageReport.failed(Reference.asTyped(text), invalid);
    }
  }
}
