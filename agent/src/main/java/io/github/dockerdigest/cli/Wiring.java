package io.github.dockerdigest.cli;

import io.github.dockerdigest.auth.Keychain;
import io.github.dockerdigest.auth.TrustManagers;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.Lazy;
import io.github.dockerdigest.base.Log;
import io.github.dockerdigest.base.ShutdownGuard;
import io.github.dockerdigest.daemon.Dependencies;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineAddress;
import io.github.dockerdigest.engine.EngineInfo;
import io.github.dockerdigest.engine.EngineProxy;
import io.github.dockerdigest.engine.PullProgress;
import io.github.dockerdigest.fleet.PuppetDb;
import io.github.dockerdigest.fleet.PuppetFiles;
import io.github.dockerdigest.fleet.Sources;
import io.github.dockerdigest.plan.Timing;
import io.github.dockerdigest.registry.BackoffStore;
import io.github.dockerdigest.registry.EngineRegistryConfig;
import io.github.dockerdigest.registry.Quota;
import io.github.dockerdigest.registry.Registries;
import io.github.dockerdigest.registry.RegistrySettings;
import io.github.dockerdigest.registry.RequestMetrics;
import io.github.dockerdigest.resolve.DigestCache;
import io.github.dockerdigest.resolve.Remote;
import io.github.dockerdigest.settings.Setting;
import io.github.dockerdigest.settings.Settings;
import io.github.dockerdigest.state.RecordCache;
import io.github.dockerdigest.state.Safeguards;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.sync.Host;
import io.github.dockerdigest.sync.Policy;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Builds the parts for each request, from the settings as they are at that moment. */
final class Wiring implements Dependencies, AutoCloseable {
  private static final Duration ENGINE_GLANCE = Duration.ofSeconds(2);

  private record Connection(URI address, Duration timeout) {}

  private final Invocation invocation;
  private final Supplier<Settings> settingsSource;
  private final ShutdownGuard quiescence = new ShutdownGuard();
  private final RequestMetrics traffic = new RequestMetrics();
  private final RecordCache records = new RecordCache();
  private final Map<Connection, Engine> engines = new HashMap<>();
  private @Nullable Registries registries;
  private List<Object> registriesMadeFor = List.of();

  Wiring(Invocation invocation, Supplier<Settings> settingsSource) {
    this.invocation = invocation;
    this.settingsSource = settingsSource;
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

  Host host() {
    return host(settings());
  }

  Host host(boolean offline) {
    Host host = host();
    return offline ? host.with(host.remote().fromCacheOnly()) : host;
  }

  @Override
  public Host host(Settings settings) {
    Environment environment = invocation.environment();
    State state = state(settings);
    Supplier<Engine> engine = Lazy.of(() -> engine(settings));
    Remote remote =
        new Remote(
            Lazy.of(
                () -> registries(settings, state, withMirrors(registryConfig(engine), settings))),
            new Keychain(environment),
            state.documents(),
            new DigestCache(),
            settings.get(Setting.TIMEOUT),
            null,
            false);
    PullProgress progress =
        invocation.terminal() ? new ProgressLine(invocation.err()) : PullProgress.SILENT;
    return new Host(
        engine,
        state,
        remote,
        options(settings),
        environment,
        invocation.clock(),
        progress,
        quiescence,
        "command");
  }

  @Override
  public Sources sources(Settings settings) {
    return new Sources(
        state(settings),
        () -> host(settings).resolver(),
        () -> puppetDb(settings),
        invocation.clock(),
        settings.get(Setting.TAG_RESOLUTION_INTERVAL),
        settings.get(Setting.TIMEOUT));
  }

  /** Puppet's files are read each time, so a renewed certificate needs no reload. */
  PuppetDb puppetDb(Settings settings) {
    PuppetFiles files =
        settings.find(Setting.PUPPET_CONFDIR).map(PuppetFiles::new).orElseGet(PuppetFiles::usual);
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
  public RequestMetrics traffic() {
    return traffic;
  }

  @Override
  public synchronized Map<String, Quota> quotas() {
    return registries == null ? Map.of() : registries.quotas();
  }

  @Override
  public synchronized void close() {
    engines.values().forEach(Engine::close);
    if (registries != null) {
      registries.close();
    }
  }

  private State state(Settings settings) {
    return new State(settings.stateDirectory(), invocation.clock(), records);
  }

  private static Host.Options options(Settings settings) {
    Policy policy =
        new Policy(
            settings.find(Setting.PLATFORM).orElse(null),
            new Timing(
                settings.get(Setting.MIN_AGE),
                settings.get(Setting.SPLAY),
                settings.get(Setting.WINDOW)),
            new Safeguards(
                settings.get(Setting.HEALTH_TIMEOUT),
                settings.get(Setting.SETTLE),
                !settings.get(Setting.NO_ROLLBACK),
                settings.get(Setting.KEEP)),
            settings.get(Setting.UNIT_PREFIX),
            false);
    return new Host.Options(
        policy,
        settings.all(Setting.IMAGES),
        settings.get(Setting.PULL_TIMEOUT),
        settings.get(Setting.LOCK_TIMEOUT));
  }

  /**
   * One engine serves request after request, so that it is asked about itself once. New settings
   * close none: another thread may be in the middle of an update with it.
   */
  private synchronized Engine engine(Settings settings) {
    EngineAddress address = EngineAddress.find(invocation.environment());
    Duration timeout = settings.get(Setting.TIMEOUT);
    return engines.computeIfAbsent(
        new Connection(address.uri(), timeout),
        unmet -> new Engine(address, timeout, invocation.clock()));
  }

  /** Requests share connections and tokens for as long as the settings stay the same. */
  private synchronized Registries registries(
      Settings settings, State state, EngineRegistryConfig engine) {
    RegistrySettings own =
        new RegistrySettings(
            settings.all(Setting.ALLOW_INSECURE_REGISTRY),
            settings.get(Setting.CERTS_DIR),
            invocation.environment());
    List<Object> inputs = List.of(own, engine, settings.stateDirectory());
    if (registries == null || !inputs.equals(registriesMadeFor)) {
      if (registries != null) {
        registries.close();
      }
      registries =
          new Registries(own, engine, new StoredBackoffs(state), invocation.clock(), traffic);
      registriesMadeFor = inputs;
    }
    return registries;
  }

  /** Registries are reached as the engine reaches them, where there is an engine. */
  private EngineRegistryConfig registryConfig(Supplier<Engine> engine) {
    try {
      EngineAddress address = EngineAddress.find(invocation.environment());
      if (address.isMissingSocket()) {
        return EngineRegistryConfig.NONE;
      }
      EngineInfo info = engine.get().infoBy(Deadline.after(ENGINE_GLANCE));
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
