package io.github.dockerdigest.daemon;

import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.copy.Copier;
import io.github.dockerdigest.copy.CopyProgress;
import io.github.dockerdigest.copy.CopyReport;
import io.github.dockerdigest.copy.CopySpecs;
import io.github.dockerdigest.image.Copy;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.settings.Settings;
import io.github.dockerdigest.sync.Host;
import java.time.Clock;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/**
 * Decides when each copy is due. They run on threads of their own: one may take an hour, and must
 * hold up neither the images nor the other copies.
 */
final class CopyFollower {
  /** Their uploads must leave some of a registry's turns to their own downloads, and to checks. */
  private static final int AT_ONCE = 3;

  private final CopyStatusCache board;
  private final Supplier<Host> hosts;
  private final Clock clock;
  private final Runnable crashed;
  private final Executor workers = Executors.newFixedThreadPool(AT_ONCE, Threads::daemon);
  private String revision = "";

  CopyFollower(CopyStatusCache board, Supplier<Host> hosts, Clock clock, Runnable crashed) {
    this.crashed = crashed;
    this.board = board;
    this.hosts = hosts;
    this.clock = clock;
  }

  /** Starts every copy. */
  void cycle(Settings settings) {
    list(settings);
    board.copies().forEach(this::start);
  }

  /** Starts those whose source was pushed, and those that Puppet has just listed. */
  void between(Settings settings, Collection<Reference> pushed) {
    List<Copy> known = board.copies();
    if (!CopySpecs.revision(settings).equals(revision)) {
      list(settings);
    }
    board.copies().stream()
        .filter(copy -> pushed.contains(copy.source()) || !known.contains(copy))
        .forEach(this::start);
  }

  private void list(Settings settings) {
    revision = CopySpecs.revision(settings);
    board.follow(CopySpecs.of(settings));
  }

  private void start(Copy copy) {
    if (board.request(copy)) {
      workers.execute(() -> work(copy.target()));
    }
  }

  private void work(Reference target) {
    try {
      for (Optional<Copy> due = board.next(target); due.isPresent(); due = board.next(target)) {
        Host host = hosts.get();
        CopyReport report =
            new Copier(host.resolver(), host.door(), CopyProgress.SILENT).copy(due.get());
        board.record(due.get(), report, clock.instant());
      }
    } catch (RuntimeException | Error fatal) {
      // A copy's own failures are in its report. This would leave the target unserved for ever.
      crashed.run();
      throw fatal;
    }
  }
}
