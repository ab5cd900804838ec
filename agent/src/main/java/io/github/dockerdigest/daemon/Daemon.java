package io.github.dockerdigest.daemon;

import io.github.dockerdigest.api.RequestHandler;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Log;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.base.Version;
import io.github.dockerdigest.fleet.FleetCache;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.settings.Setting;
import io.github.dockerdigest.settings.Settings;
import io.github.dockerdigest.sync.Host;
import io.github.dockerdigest.sync.Round;
import java.io.PrintStream;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * {@code serve}. One thread runs the rounds and starts the copies; the doors only read the board,
 * or wake that thread.
 */
public final class Daemon {
  private static final Logger LOG = LoggerFactory.getLogger(Daemon.class);
  private static final Duration TICK = Duration.ofSeconds(1);
  private static final Duration LAST_WORDS = Duration.ofSeconds(5);

  private final Dependencies parts;
  private final Clock clock;
  private final WorkQueue wakeups = new WorkQueue();
  private final Recovery recovery = new Recovery(this::host);
  private final StatusCache board = new StatusCache(recovery::problems);
  private final EventLog log;
  private final Notifier notifier;
  private final EventPublisher announcer;
  private final CopyScheduler copies;
  private final FleetCache resolver;
  private final ResolverServer resolverDoor;
  private final Scheduler pace = new Scheduler(new Random());
  private final CompletableFuture<Boolean> stopping = new CompletableFuture<>();
  private volatile Settings settings;

  public Daemon(Dependencies parts, Clock clock, PrintStream err) {
    this.parts = parts;
    this.clock = clock;
    this.settings = parts.settings();
    this.log = new EventLog(err, clock, () -> settings.get(Setting.LOG_FORMAT));
    this.notifier =
        new Notifier(
            () -> settings.find(Setting.NOTIFY_URL),
            () -> host().remote().registries().get().web());
    this.announcer = new EventPublisher(log, notifier, host().state().history());
    this.resolver = FleetCache.resident(() -> parts.sources(settings));
    this.resolverDoor = new ResolverServer(resolver);
    this.copies =
        new CopyScheduler(board.copies(), this::host, clock, () -> stopping.complete(false));
  }

  /** Serves until SIGTERM or SIGINT, and gives the exit status. */
  public int serve() {
    Log.sendTo(log::plain);
    Signals.on("HUP", wakeups::reload);
    Stream.of("TERM", "INT").forEach(name -> Signals.on(name, () -> stopping.complete(true)));
    Path socket = settings.socket();
    try (SocketServer door =
            SocketServer.open(
                socket,
                () -> new RequestHandler(() -> parts.host(parts.settings()), resolver, board));
        resolverDoor) {
      resolverDoor.configure(settings);
      settings.find(Setting.LISTEN).ifPresent(this::listen);
      log.info("started", "docker-digest " + Version.NUMBER + " serves " + socket);
      Threads.daemon(new EngineWatch(() -> host().engine(), wakeups::engineChanged)).start();
      Threads.daemon(recovery).start();
      Threads.daemon(() -> loop(door)).start();
      boolean asked = Threads.join(stopping);
      log.info("stopping", "finishing the update in hand, if any");
      door.stopListening();
      host().quiescence().await();
      announcer.publishHistory(host().state().history());
      notifier.flush(Deadline.after(LAST_WORDS));
      return asked ? 0 : 1;
    }
  }

  private void listen(InetSocketAddress address) {
    Webhook webhook =
        new Webhook(
            () -> settings.find(Setting.WEBHOOK_SECRET_FILE),
            () ->
                Stream.concat(board.followed().stream(), resolver.tags().known().stream())
                    .distinct()
                    .toList(),
            pushed -> {
              resolver.tags().expire(pushed);
              wakeups.pushed(pushed);
            });
    webhook.requireReadableSecret();
    HttpApiServer.open(
        address,
        board,
        () -> Metrics.render(board.snapshot(), announcer.counts(), parts.traffic(), parts.quotas()),
        webhook);
  }

  private void loop(SocketServer door) {
    try {
      while (!stopping.isDone()) {
        WorkQueue.Reasons reasons = wakeups.await(pace.nextCheck(TICK));
        try {
          turn(reasons);
          door.dropIdleClients();
        } catch (AgentException failure) {
          LOG.warn("{}", failure.getMessage());
        } catch (RuntimeException bug) {
          LOG.error(AgentException.unexpected(bug).getMessage(), bug);
        }
      }
    } finally {
      // An Error, such as a full heap, ends the process so that its supervisor can start another.
      stopping.complete(false);
    }
  }

  private void turn(WorkQueue.Reasons reasons) {
    boolean reloaded = reasons.reload() && reload();
    if (reasons.engineChanged()) {
      pace.engineChanged();
    }
    if (reloaded || pace.isCycleDue()) {
      cycle();
    } else {
      betweenCycles(reasons.pushed());
    }
  }

  private void cycle() {
    copies.startAll(settings);
    board.nextCycleAt(
        clock.instant().plus(pace.startCycle(settings.get(Setting.TAG_RESOLUTION_INTERVAL))));
    round(image -> true);
  }

  private void betweenCycles(Set<Reference> pushed) {
    copies.startPushedAndNew(settings, pushed);
    if (!pushed.isEmpty()) {
      log.info("webhook", "checking " + pushed.stream().map(Reference::familiar).sorted().toList());
      round(pushed::contains);
    } else if (pace.isEngineCheckDue()) {
      round(image -> false);
    } else {
      announce();
    }
  }

  private void round(Predicate<Reference> due) {
    StatusCache.Snapshot before = board.snapshot();
    Host host = host();
    Round round = new Round(host, settings.get(Setting.ACTION), due, before.reports());
    pace.timed(
        () -> {
          try {
            board.record(round.run(), null, clock.instant());
          } catch (AgentException failure) {
            board.record(round.runWithout(failure), failure, clock.instant());
          }
        });
    announce();
    if (before.roundEndedAt() == null) {
      log.info("ready", "the agent follows " + board.followed().size() + " tags");
    }
  }

  /** The board is read first, so that no result is announced before the event that led to it. */
  private void announce() {
    StatusCache.Snapshot now = board.snapshot();
    announcer.publishHistory(host().state().history());
    announcer.publishChanges(now);
  }

  private boolean reload() {
    try {
      Settings fresh = parts.settings();
      if (!fresh.stateDirectory().equals(settings.stateDirectory())) {
        LOG.warn("keeping the old settings: a new state-dir needs a restart of the agent");
        return false;
      }
      if (!fresh.socket().equals(settings.socket())
          || !fresh.find(Setting.LISTEN).equals(settings.find(Setting.LISTEN))) {
        LOG.warn("a new socket or listen address takes effect when the agent is restarted");
      }
      settings = fresh;
      parts.reconnect();
      resolver.expire();
      resolverDoor.configure(fresh);
      log.info("reloaded", "the settings were read again");
      return true;
    } catch (AgentException failure) {
      LOG.error("keeping the old settings: {}", failure.getMessage());
      return false;
    }
  }

  private Host host() {
    return parts.host(settings).by("resident");
  }
}
