package io.github.dockerdigest.daemon;

import io.github.dockerdigest.api.RequestHandler;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Lazy;
import io.github.dockerdigest.base.Log;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.base.Version;
import io.github.dockerdigest.fleet.FleetCache;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.image.Repository;
import io.github.dockerdigest.inventory.Inventory;
import io.github.dockerdigest.notify.Notifier;
import io.github.dockerdigest.notify.ResidentNotifier;
import io.github.dockerdigest.reconcile.ImageReport;
import io.github.dockerdigest.reconcile.Reconciler;
import io.github.dockerdigest.reconcile.Request;
import io.github.dockerdigest.reconcile.Target;
import io.github.dockerdigest.resolve.RecentTags;
import io.github.dockerdigest.resolve.Resolver;
import io.github.dockerdigest.settings.Setting;
import io.github.dockerdigest.settings.Settings;
import io.github.dockerdigest.spec.Caller;
import io.github.dockerdigest.spec.ImageSpec;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.state.StateFailure;
import java.io.PrintStream;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The resident agent, {@code docker-digest serve}. One thread checks the images and starts updates
 * and copies. The socket and HTTP servers only read the status cache, or wake that thread.
 */
public final class Daemon {
  private static final Logger LOG = LoggerFactory.getLogger(Daemon.class);
  private static final int CONCURRENT_PLANS = 8;
  private static final Duration TICK = Duration.ofSeconds(1);
  private static final Duration NOTIFY_TIMEOUT = Duration.ofSeconds(5);

  private final Dependencies dependencies;
  private final Clock clock;
  private final WorkQueue workQueue = new WorkQueue();
  private final ImageLoop images = new ImageLoop(workQueue);
  private final RecoveryLoop recovery = new RecoveryLoop(this::state, this::reconciler);
  private final StatusCache statuses = new StatusCache(recovery::errors);
  private final EventLog log;
  private final ResidentNotifier notifier;
  private final EventPublisher publisher;
  private final CopyScheduler copies;
  private final FleetCache fleet;
  private final RecentTags recentTags;
  private final ResolverServer resolverServer;
  private final Scheduler scheduler = new Scheduler(new Random());
  private final CompletableFuture<Boolean> stopping = new CompletableFuture<>();
  private volatile Settings settings;

  /**
   * Matches the images that were being updated during the last check, which may therefore have seen
   * a half-finished update.
   */
  private Predicate<String> changing = image -> false;

  public Daemon(Dependencies dependencies, Clock clock, PrintStream err) {
    this.dependencies = dependencies;
    this.clock = clock;
    this.settings = dependencies.settings();
    this.log = new EventLog(err, clock, () -> settings.get(Setting.LOG_FORMAT));
    this.notifier = new ResidentNotifier(() -> notifier(settings));
    this.publisher = new EventPublisher(log, notifier, state().history());
    this.recentTags = RecentTags.forAnHour(clock);
    dependencies.share(recentTags);
    this.fleet = FleetCache.resident(() -> dependencies.sources(settings));
    this.resolverServer = new ResolverServer(fleet);
    this.copies =
        new CopyScheduler(
            statuses.copies(),
            () -> dependencies.resolver(settings),
            clock,
            () -> stopping.complete(false));
  }

  /** Serves until SIGTERM or SIGINT, and returns the exit status. */
  public int serve() {
    Log.sendTo(log::plain);
    Signals.on("HUP", workQueue::reload);
    Stream.of("TERM", "INT").forEach(name -> Signals.on(name, () -> stopping.complete(true)));
    Path socket = settings.socket();
    try (SocketServer server =
            SocketServer.open(
                socket,
                () ->
                    new RequestHandler(
                        dependencies, fleet, statuses, () -> notifier(dependencies.settings())));
        resolverServer) {
      resolverServer.configure(settings);
      settings.find(Setting.LISTEN).ifPresent(this::listen);
      log.info("started", "docker-digest " + Version.NUMBER + " serves " + socket);
      Threads.daemon(new EngineWatch(() -> dependencies.engine(settings), workQueue::engineChanged))
          .start();
      notifier.start();
      Threads.daemon(recovery).start();
      Threads.daemon(
              new ProbationLoop(
                  this::state,
                  this::reconciler,
                  () -> reconciler().monitor().watched(),
                  workQueue::engineChanged))
          .start();
      Threads.daemon(() -> loop(server)).start();
      Threads.join(stopping);
      log.info("stopping", "finishing the updates in progress, if any");
      server.stopListening();
      dependencies.shutdownGuard().await();
    }
    // Closing the socket has ended any Puppet run on it. Wait briefly for that run to queue its
    // notification.
    Deadline.after(TICK)
        .await(TICK.dividedBy(20), () -> publisher.publishHistory(state().history()));
    notifier.flush(Deadline.after(NOTIFY_TIMEOUT));
    return Threads.join(stopping) ? 0 : 1;
  }

  private void listen(InetSocketAddress address) {
    Webhook webhook =
        new Webhook(
            () -> settings.find(Setting.WEBHOOK_SECRET_FILE),
            () ->
                Stream.concat(statuses.watchedTags().stream(), fleet.known().stream())
                    .distinct()
                    .toList(),
            pushed -> {
              pushed.forEach(image -> recentTags.expire(image.repository()));
              fleet.expire(pushed);
              workQueue.pushed(pushed);
            });
    webhook.requireReadableSecret();
    HttpApiServer.open(
        address,
        statuses,
        () ->
            Metrics.render(
                statuses.snapshot(),
                publisher.counts(),
                dependencies.requestMetrics(),
                dependencies.quotas()),
        webhook);
  }

  private void loop(SocketServer server) {
    try {
      while (!stopping.isDone()) {
        WorkQueue.Reasons reasons = workQueue.await(scheduler.nextCheck(TICK));
        try {
          handle(reasons);
          server.dropIdleClients();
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

  private void handle(WorkQueue.Reasons reasons) {
    if (reasons.engineChanged()) {
      scheduler.engineChanged();
    }
    boolean due = publisher.takeControlsChanged() || scheduler.isFullCheckDue();
    boolean mayUpdate = due || !reasons.pushed().isEmpty();
    boolean reloaded =
        reasons.reload() ? reload(fresh -> true) : mayUpdate && reload(this::hasOtherVerifyRules);
    if (reloaded || due) {
      runFullCheck();
    } else {
      runPartialCheck(reasons.pushed());
    }
  }

  private void runFullCheck() {
    copies.startAll(settings);
    statuses.nextFullCheckAt(
        clock
            .instant()
            .plus(scheduler.startFullCheck(settings.get(Setting.TAG_RESOLUTION_INTERVAL))));
    checkImages(image -> true);
  }

  private void runPartialCheck(Set<Reference> pushed) {
    copies.startPushedAndNew(settings, pushed);
    if (!pushed.isEmpty()) {
      log.info("webhook", "checking " + pushed.stream().map(Reference::familiar).sorted().toList());
      checkImages(pushed::contains);
    } else if (scheduler.isEngineCheckDue()) {
      checkImages(image -> false);
    } else {
      publish();
    }
  }

  private void checkImages(Predicate<Reference> due) {
    StatusCache.Snapshot before = statuses.snapshot();
    // One reconciler, so that the registries are asked once for each tag.
    Supplier<Reconciler> reconciler = Lazy.of(this::reconciler);
    String historyRevision = state().history().revision();
    Set<String> updating = new HashSet<>(updating());
    scheduler.runCheck(
        () -> {
          try {
            statuses.record(
                images.run(reconciler.get(), due, before.reports()), null, clock.instant());
          } catch (AgentException noEngine) {
            Resolver resolver = dependencies.resolver(settings);
            statuses.record(
                ImageLoop.runWithoutEngine(
                    noEngine, resolver, settings.all(Setting.IMAGES), due, before.reports()),
                noEngine,
                clock.instant());
          }
        });
    updating.addAll(updating());
    boolean historyChanged = !historyRevision.equals(state().history().revision());
    changing = image -> historyChanged || updating.contains(image);
    if (historyChanged || updating().size() < updating.size()) {
      workQueue.engineChanged();
    }
    publish();
    notifier.announceAvailable(
        statuses.snapshot().entries().stream()
            .map(StatusCache.Entry::report)
            .filter(report -> report.reference().filter(due).isPresent())
            .toList(),
        waiting -> withoutWork(reconciler.get(), waiting));
    if (before.checkEndedAt() == null) {
      log.info("ready", "the agent follows " + statuses.watchedTags().size() + " tags");
    }
  }

  /**
   * The statuses are read first, so that no status is published before the event that caused it.
   */
  private void publish() {
    StatusCache.Snapshot now = statuses.snapshot();
    publisher.publishHistory(state().history());
    publisher.publishChanges(now, changing);
  }

  /** The images with an unfinished update, in any process. */
  private Set<String> updating() {
    try {
      return state().journal().unfinished().stream()
          .flatMap(update -> update.references().stream())
          .map(Reference::toString)
          .collect(Collectors.toSet());
    } catch (StateFailure reportedByTheCheck) {
      return Set.of();
    }
  }

  /**
   * Checks the images of these repositories again, and returns the reports of those that the agent
   * is not going to update.
   */
  private static List<ImageReport> withoutWork(
      Reconciler reconciler, Set<Repository> repositories) {
    Inventory inventory = reconciler.inventory();
    List<ImageSpec> specs =
        Target.specsOf(reconciler.targets(Request.allImages(Caller.RESIDENT), inventory)).toList();
    Reconciler forAllImages = reconciler.withRunImages(specs.stream());
    return Threads.map(
            specs.stream()
                .filter(spec -> repositories.contains(spec.image().repository()))
                .toList(),
            CONCURRENT_PLANS,
            spec -> forAllImages.plan(spec, inventory))
        .stream()
        .filter(plan -> !plan.hasWork())
        .map(ImageReport::of)
        .toList();
  }

  private Notifier notifier(Settings current) {
    return Notifier.of(current, dependencies.resolver(current), dependencies.environment());
  }

  /**
   * A key that is removed from the settings file must not wait for a HUP. The removal of all rules
   * must, as a file that is being replaced may be missing or empty.
   */
  private boolean hasOtherVerifyRules(Settings fresh) {
    return !fresh.verifyRules().isEmpty() && !fresh.verifyRules().sameAs(settings.verifyRules());
  }

  private boolean reload(Predicate<Settings> wanted) {
    try {
      Settings fresh = dependencies.settings();
      if (!wanted.test(fresh)) {
        return false;
      }
      if (!fresh.stateDirectory().equals(settings.stateDirectory())) {
        LOG.warn("keeping the old settings: a new state-dir needs a restart of the agent");
        return false;
      }
      if (!fresh.socket().equals(settings.socket())
          || !fresh.find(Setting.LISTEN).equals(settings.find(Setting.LISTEN))) {
        LOG.warn("a new socket or listen address takes effect when the agent is restarted");
      }
      settings = fresh;
      dependencies.reconnect();
      fleet.expire();
      resolverServer.configure(fresh);
      log.info("reloaded", "the settings were read again");
      return true;
    } catch (AgentException failure) {
      LOG.error("keeping the old settings: {}", failure.getMessage());
      return false;
    }
  }

  private Reconciler reconciler() {
    return dependencies.reconciler(settings);
  }

  private State state() {
    return dependencies.state(settings);
  }
}
