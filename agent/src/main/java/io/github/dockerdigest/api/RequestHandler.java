package io.github.dockerdigest.api;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.base.Version;
import io.github.dockerdigest.copy.Copier;
import io.github.dockerdigest.fleet.FleetCache;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.resolve.DigestCache;
import io.github.dockerdigest.state.LastCatalog.Source;
import io.github.dockerdigest.sync.Catalog;
import io.github.dockerdigest.sync.FactFinder;
import io.github.dockerdigest.sync.Host;
import io.github.dockerdigest.sync.Prefetch;
import io.github.dockerdigest.sync.Resource;
import io.github.dockerdigest.sync.ResourceSync;
import io.github.dockerdigest.sync.Verdict;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Answers one client's requests. It remembers what the registries said in that client's run. */
public final class RequestHandler extends RpcServer {

  private final Supplier<Host> hosts;
  private final @Nullable Resident resident;
  private final ResolveHandler resolving;
  private DigestCache answers = new DigestCache();
  private Prefetch standing = Prefetch.NONE;

  /** {@code hosts} is asked for each request, as an earlier resource may have written settings. */
  public RequestHandler(Supplier<Host> hosts, FleetCache resolver, @Nullable Resident resident) {
    this.resolving = new ResolveHandler(resolver);
    this.resident = resident;
    this.hosts = hosts;
  }

  @Override
  Supplier<Object> prepare(String operation, Fields request) {
    return switch (operation) {
      case "hello" -> hello(request);
      case "resolve", "stage" -> resolving.prepare(operation, request);
      case "status" -> this::status;
      case "prefetch" ->
          prefetch(
              request.node("resources"),
              request.node("catalog"),
              new Source(
                  request.value("run_mode", Text::printable).orElse(Source.AGENT),
                  request.value("manifest", text -> text).orElse(null)));
      case "plan" -> plan(request);
      case "apply" -> apply(request);
      case "plan_copy" -> copy(request.node("copy"), Copier.Mode.CHECK);
      case "apply_copy" -> copy(request.node("copy"), Copier.Mode.COPY);
      case "instances" -> () -> Map.of("instances", new Catalog(hosts.get()).instances());
      case "facts" -> facts(request.node("deadline_seconds").asDouble(8));
      default ->
          throw new AgentException(
              ErrorKind.CONFIG,
              "docker-digest %s does not know the operation %s; upgrade the agent"
                  .formatted(Version.NUMBER, Text.quoted(operation)));
    };
  }

  private Supplier<Object> hello(Fields request) {
    Supplier<Object> greeting = greeting(request);
    Json.stringMap(request.node("environment")).forEach(this::requireSameVariable);
    return greeting;
  }

  /**
   * A client that means another engine, login or state directory must start an agent of its own.
   */
  private void requireSameVariable(String name, String value) {
    if (!hosts.get().environment().get(name).orElse("").equals(value)) {
      throw new AgentException(
          ErrorKind.CONFIG, "this agent runs with another " + Text.printable(name));
    }
  }

  private Object status() {
    if (resident == null) {
      throw new AgentException(
          ErrorKind.CONFIG, "only `docker-digest serve` has a status; ask its socket");
    }
    return resident.status();
  }

  private Supplier<Object> prefetch(JsonNode listed, JsonNode catalog, Source source) {
    return () -> {
      answers = new DigestCache();
      standing = Prefetch.NONE;
      List<Resource> resources =
          Json.elements(listed).stream().flatMap(json -> Resources.tryRead(json).stream()).toList();
      Host host = host();
      Catalog run = new Catalog(host);
      if (catalog.isArray()
          && !(resources.stream().allMatch(Resource::noop) && !resources.isEmpty())) {
        run.retainOnly(
            Json.strings(catalog).stream()
                .flatMap(name -> Reference.tryParse(name).stream())
                .collect(Collectors.toSet()),
            source);
      }
      standing = run.prefetch(resources);
      answers.forgetFailures();
      List<String> warnings = host.state().warnings();
      return warnings.isEmpty() ? Map.of() : Map.of("warnings", warnings);
    };
  }

  private Supplier<Object> plan(Fields request) {
    if (!request.choice("undisturbed", "true", "false").orElse(false)) {
      standing = Prefetch.NONE;
    }
    return verdict(request.node("resource"), false);
  }

  private Supplier<Object> apply(Fields request) {
    standing = Prefetch.NONE;
    return verdict(request.node("resource"), true);
  }

  private Supplier<Object> verdict(JsonNode json, boolean apply) {
    return () -> {
      Host host = host();
      try {
        Resource resource = Resources.read(json);
        if (apply || !resource.declared().services().isEmpty()) {
          // An earlier resource may have restarted the engine, or made it a swarm manager.
          host.engine().requireAnswer();
        }
        ResourceSync sync = new ResourceSync(host, resource);
        return apply ? sync.apply() : sync.plan(standing);
      } catch (AgentException failure) {
        return Verdict.failure(failure, List.of());
      }
    };
  }

  private Supplier<Object> copy(JsonNode json, Copier.Mode mode) {
    return () -> {
      if (mode == Copier.Mode.COPY) {
        // A later resource may follow the target, whose prefetched answer is about to be wrong.
        answers = new DigestCache();
      }
      return Copies.verdict(json, host(), mode);
    };
  }

  private Supplier<Object> facts(double seconds) {
    Duration allowed = Duration.ofMillis((long) (Math.max(0, Math.min(seconds, 600)) * 1000));
    FactFinder finder = new FactFinder(allowed);
    return () -> {
      Host host = hosts.get().by("puppet");
      return Json.object()
          .set("fact", finder.find(host, resident == null ? Optional.empty() : resident.fact()));
    };
  }

  private Host host() {
    Host host = hosts.get();
    return host.with(host.remote().withCache(answers)).by("puppet");
  }
}
