package io.github.dockerdigest.cli;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.auth.Keychain;
import io.github.dockerdigest.auth.TrustManagers;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.Lazy;
import io.github.dockerdigest.base.Log;
import io.github.dockerdigest.base.Progress;
import io.github.dockerdigest.base.ShutdownGuard;
import io.github.dockerdigest.daemon.Dependencies;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineAddress;
import io.github.dockerdigest.engine.EngineInfo;
import io.github.dockerdigest.engine.EngineProxy;
import io.github.dockerdigest.execute.ImageRetention;
import io.github.dockerdigest.execute.Puller;
import io.github.dockerdigest.execute.UpdateImages;
import io.github.dockerdigest.execute.UpdateQueue;
import io.github.dockerdigest.execute.UpdateRunner;
import io.github.dockerdigest.fleet.PuppetDb;
import io.github.dockerdigest.fleet.PuppetFiles;
import io.github.dockerdigest.fleet.Sources;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.notify.Notifier;
import io.github.dockerdigest.notify.RunSummary;
import io.github.dockerdigest.observe.HealthObserver;
import io.github.dockerdigest.observe.Observer;
import io.github.dockerdigest.observe.ResumedUpdateVerifier;
import io.github.dockerdigest.reconcile.Canary;
import io.github.dockerdigest.reconcile.Reconciler;
import io.github.dockerdigest.reconcile.Recorder;
import io.github.dockerdigest.reconcile.Recovery;
import io.github.dockerdigest.reconcile.ReleasePlanner;
import io.github.dockerdigest.reconcile.Updater;
import io.github.dockerdigest.registry.BackoffStore;
import io.github.dockerdigest.registry.EngineRegistryConfig;
import io.github.dockerdigest.registry.Quota;
import io.github.dockerdigest.registry.Registries;
import io.github.dockerdigest.registry.RegistrySettings;
import io.github.dockerdigest.registry.RequestMetrics;
import io.github.dockerdigest.resolve.DigestCache;
import io.github.dockerdigest.resolve.Logins;
import io.github.dockerdigest.resolve.RecentTags;
import io.github.dockerdigest.resolve.Remote;
import io.github.dockerdigest.resolve.Resolver;
import io.github.dockerdigest.settings.Setting;
import io.github.dockerdigest.settings.Settings;
import io.github.dockerdigest.spec.Caller;
import io.github.dockerdigest.spec.Intervention;
import io.github.dockerdigest.state.RecordCache;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.verify.Verifier;
import io.github.dockerdigest.workload.HostImages;
import io.github.dockerdigest.workload.WorkloadDrivers;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Builds the components for each request, from the settings as they are at that moment. */
final class Wiring implements Dependencies, AutoCloseable {
  private static final Duration ENGINE_INFO_TIMEOUT = Duration.ofSeconds(2);

  private record Connection(URI address, Duration timeout) {}

  private final Invocation invocation;
  private final Supplier<Settings> settingsSource;
  private final ShutdownGuard shutdownGuard = new ShutdownGuard();
  private final UpdateQueue updateQueue = new UpdateQueue();
  private final Progress progress;
  private final RequestMetrics requestMetrics = new RequestMetrics();
  private final RecordCache records = new RecordCache();
  private final Map<Connection, Engine> engines = new HashMap<>();
  private final RunSummary summary = new RunSummary(this::notifier, Caller.COMMAND);
  private @Nullable Registries registries;
  private List<Object> registriesMadeFor = List.of();
  private volatile RecentTags recentTags = RecentTags.none();

  Wiring(Invocation invocation, Supplier<Settings> settingsSource) {
    this.invocation = invocation;
    this.settingsSource = settingsSource;
    this.progress = invocation.terminal() ? new ProgressLine(invocation.err()) : Progress.SILENT;
  }

  Invocation invocation() {
    return invocation;
  }

  @Override
  public Settings settings() {
    Settings settings = settingsSource.get();
    Log.showDebug(settings.get(Setting.DEBUG));
    return settings;
  }

  @Override
  public Environment environment() {
    return invocation.environment();
  }

  Resolver resolver() {
    return resolver(settings());
  }

  /** Collects the command's events for one notification. {@link #reconciler(boolean)} starts it. */
  RunSummary summary() {
    return summary;
  }

  Notifier notifier() {
    Settings settings = settings();
    return Notifier.of(settings, resolver(settings), environment());
  }

  Reconciler reconciler(boolean offline) {
    Reconciler reconciler = reconciler(settings());
    summary.begin();
    return offline ? reconciler.offline() : reconciler;
  }

  Reconciler reconciler(boolean offline, Intervention command) {
    Reconciler reconciler = reconciler(offline);
    return reconciler.with(reconciler.observer().by(command));
  }

  @Override
  public Resolver resolver(Settings settings, DigestCache digests) {
    State state = state(settings);
    Remote remote =
        new Remote(
            Lazy.of(
                () -> registries(settings, state, withMirrors(registryConfig(settings), settings))),
            new Keychain(environment()),
            state.documents(),
            digests,
            recentTags,
            settings.get(Setting.TIMEOUT),
            null,
            false);
    return new Resolver(
        remote,
        state,
        invocation.clock(),
        new Verifier(settings.verifyRules(), state, environment()));
  }

  @Override
  public Reconciler reconciler(
      Settings settings, Resolver resolver, Map<Reference, Credentials> puppetLogins) {
    Engine engine = engine(settings);
    State state = resolver.state();
    Duration pullTimeout = settings.get(Setting.PULL_TIMEOUT);
    Logins logins = new Logins(resolver.remote(), puppetLogins);
    HostImages images = new HostImages(engine, state);
    WorkloadDrivers drivers = new WorkloadDrivers(engine, images, environment(), logins);
    HealthObserver health = new HealthObserver(images, drivers.replicas(), state);
    Observer observer =
        new Observer(
            engine,
            images,
            drivers,
            resolver,
            logins,
            settings.policies(),
            health,
            Intervention.NONE);
    ImageRetention retention = new ImageRetention(engine, images, state.images());
    UpdateRunner runner =
        new UpdateRunner(
            engine,
            state,
            drivers,
            new UpdateImages(engine.images(), images, retention, logins, pullTimeout),
            new ResumedUpdateVerifier(observer),
            updateQueue,
            shutdownGuard,
            progress,
            settings.get(Setting.PARALLEL),
            settings.get(Setting.LOCK_TIMEOUT));
    Recovery recovery = new Recovery(state, runner);
    Recorder recorder = new Recorder(state, invocation.clock(), new Canary(observer, state));
    Puller puller = new Puller(observer, retention, pullTimeout, progress);
    return new Reconciler(
        new Updater(
            new ReleasePlanner(observer, state, Map.of()), puller, runner, recovery, recorder));
  }

  @Override
  public ShutdownGuard shutdownGuard() {
    return shutdownGuard;
  }

  @Override
  public void share(RecentTags lists) {
    recentTags = lists;
  }

  @Override
  public Sources sources(Settings settings) {
    return new Sources(
        state(settings),
        () -> resolver(settings),
        () -> puppetDb(settings),
        invocation.clock(),
        settings.get(Setting.TAG_RESOLUTION_INTERVAL),
        settings.get(Setting.TIMEOUT));
  }

  /** Puppet's files are read each time, so a renewed certificate needs no reload. */
  PuppetDb puppetDb(Settings settings) {
    PuppetFiles files =
        settings
            .find(Setting.PUPPET_CONFDIR)
            .map(PuppetFiles::new)
            .orElseGet(PuppetFiles::defaultLocation);
    List<URI> chosen = settings.all(Setting.PUPPETDB_URL);
    return new PuppetDb(
        chosen.isEmpty() ? files.servers(Setting.PUPPETDB_URL.parser()) : chosen,
        files::certificates,
        TrustManagers.system(invocation.environment()),
        settings.get(Setting.TIMEOUT));
  }

  @Override
  public synchronized void reconnect() {
    registriesMadeFor = List.of();
  }

  @Override
  public RequestMetrics requestMetrics() {
    return requestMetrics;
  }

  @Override
  public synchronized Map<String, Quota> quotas() {
    return registries == null ? Map.of() : registries.quotas();
  }

  @Override
  public synchronized void close() {
    summary.close();
    engines.values().forEach(Engine::close);
    if (registries != null) {
      registries.close();
    }
  }

  @Override
  public State state(Settings settings) {
    return new State(settings.stateDirectory(), invocation.clock(), records);
  }

  /**
   * The engine is cached, so that its info is requested once. New settings do not close the
   * previous {@link Engine}, as another thread may be using it for an update.
   */
  @Override
  public synchronized Engine engine(Settings settings) {
    EngineAddress address = EngineAddress.find(invocation.environment());
    Duration timeout = settings.get(Setting.TIMEOUT);
    return engines.computeIfAbsent(
        new Connection(address.uri(), timeout),
        connection -> new Engine(address, timeout, invocation.clock()));
  }

  /** Requests share connections and tokens for as long as the settings stay the same. */
  private synchronized Registries registries(
      Settings settings, State state, EngineRegistryConfig engine) {
    RegistrySettings registrySettings =
        new RegistrySettings(
            settings.all(Setting.ALLOW_INSECURE_REGISTRY),
            settings.get(Setting.CERTS_DIR),
            invocation.environment());
    List<Object> inputs = List.of(registrySettings, engine, settings.stateDirectory());
    if (registries == null || !inputs.equals(registriesMadeFor)) {
      if (registries != null) {
        registries.close();
      }
      registries =
          new Registries(
              registrySettings,
              engine,
              new StoredBackoffs(state),
              invocation.clock(),
              requestMetrics);
      registriesMadeFor = inputs;
    }
    return registries;
  }

  /** The agent uses the engine's mirrors, insecure registries and proxy, if there is an engine. */
  private EngineRegistryConfig registryConfig(Settings settings) {
    try {
      EngineAddress address = EngineAddress.find(invocation.environment());
      if (address.isMissingSocket()) {
        return EngineRegistryConfig.NONE;
      }
      EngineInfo info = engine(settings).infoBy(Deadline.after(ENGINE_INFO_TIMEOUT));
      return new EngineRegistryConfig(
          info.insecureHosts(),
          info.insecureCidrs(),
          info.mirrors().stream().map(URI::create).toList(),
          EngineProxy.variables(info, address, invocation.environment()),
          switch (info.store()) {
            case CLASSIC -> EngineRegistryConfig.Kind.CLASSIC;
            case CONTAINERD -> EngineRegistryConfig.Kind.CONTAINERD;
            case PODMAN -> EngineRegistryConfig.Kind.PODMAN;
          },
          false);
    } catch (AgentException noEngine) {
      return EngineRegistryConfig.NONE;
    }
  }

  private static EngineRegistryConfig withMirrors(EngineRegistryConfig engine, Settings settings) {
    List<String> chosen = settings.all(Setting.REGISTRY_MIRROR);
    return chosen.isEmpty()
        ? engine
        : engine.withMirrors(
            chosen.stream().filter(url -> !url.equals("none")).map(URI::create).toList());
  }

  private record StoredBackoffs(State state) implements BackoffStore {
    @Override
    public Optional<Instant> until(String host) {
      return state.backoffs().until(host);
    }

    @Override
    public void remember(String host, Instant until) {
      state.ifPossible(() -> state.backoffs().remember(host, until));
    }
  }
}
