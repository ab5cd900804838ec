package io.github.dockerdigest.daemon;

import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.copy.Copier;
import io.github.dockerdigest.copy.CopyProgress;
import io.github.dockerdigest.copy.CopyReport;
import io.github.dockerdigest.copy.CopySpecs;
import io.github.dockerdigest.image.Copy;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.resolve.Resolver;
import io.github.dockerdigest.settings.Settings;
import io.github.dockerdigest.spec.Caller;
import java.time.Clock;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/**
 * Starts the registry-to-registry copies that are due. Copies have their own threads: a copy can
 * take an hour, and must not delay image checks or other copies.
 */
final class CopyScheduler {
  /** Low enough that uploads leave registry connections free for downloads and checks. */
  private static final int PARALLEL_COPIES = 3;

  private final CopyStatusCache statuses;
  private final Supplier<Resolver> resolvers;
  private final Clock clock;
  private final Runnable onCrash;
  private final Executor workers = Executors.newFixedThreadPool(PARALLEL_COPIES, Threads::daemon);
  private String puppetCopiesRevision = "";

  CopyScheduler(
      CopyStatusCache statuses, Supplier<Resolver> resolvers, Clock clock, Runnable onCrash) {
    this.onCrash = onCrash;
    this.statuses = statuses;
    this.resolvers = resolvers;
    this.clock = clock;
  }

  void startAll(Settings settings) {
    reload(settings);
    statuses.copies().forEach(this::start);
  }

  /** Starts the copies whose source was pushed, and the copies that Puppet has just added. */
  void startPushedAndNew(Settings settings, Collection<Reference> pushed) {
    List<Copy> known = statuses.copies();
    if (!CopySpecs.revision(settings).equals(puppetCopiesRevision)) {
      reload(settings);
    }
    statuses.copies().stream()
        .filter(copy -> pushed.contains(copy.source()) || !known.contains(copy))
        .forEach(this::start);
  }

  private void reload(Settings settings) {
    puppetCopiesRevision = CopySpecs.revision(settings);
    statuses.replace(CopySpecs.of(settings));
  }

  private void start(Copy copy) {
    if (statuses.request(copy)) {
      workers.execute(() -> runWorker(copy.target()));
    }
  }

  private void runWorker(Reference target) {
    try {
      for (Optional<Copy> due = statuses.next(target);
          due.isPresent();
          due = statuses.next(target)) {

        CopyReport report =
            new Copier(resolvers.get(), Caller.RESIDENT.toString(), CopyProgress.SILENT)
                .copy(due.get());
        statuses.record(due.get(), report, clock.instant());
      }
    } catch (RuntimeException | Error fatal) {
      // A failed copy returns a report, so an exception is a bug. Without this worker the target
      // would never be copied again, so it is treated as a crash.
      onCrash.run();
      throw fatal;
    }
  }
}
