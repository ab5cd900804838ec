package io.github.dockerdigest.api;

import static com.fasterxml.jackson.annotation.Nulls.AS_EMPTY;
import static com.fasterxml.jackson.annotation.Nulls.FAIL;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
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
  private record NoFields() {}

  private record Hello(
      @JsonSetter(nulls = FAIL) String protocol,
      @JsonSetter(nulls = AS_EMPTY) Map<String, String> environment) {}

  private record PrefetchRequest(
      @JsonSetter(nulls = AS_EMPTY) List<JsonNode> resources,
      @Nullable List<String> catalog,
      @Nullable String runMode,
      @Nullable String manifest) {}

  private record PlanRequest(@Nullable JsonNode resource, @Nullable Boolean undisturbed) {}

  private record ApplyRequest(@Nullable JsonNode resource) {}

  private record CopyRequest(@Nullable JsonNode copy) {}

  private record FactsRequest(@Nullable Double deadlineSeconds) {}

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
  Object handle(String operation, JsonNode request) {
    return switch (operation) {
      case "hello" -> hello(Requests.bind(request, Hello.class));
      case "resolve", "stage" -> resolving.handle(operation, request);
      case "status" -> status(request);
      case "prefetch" -> prefetch(Requests.bind(request, PrefetchRequest.class));
      case "plan" -> plan(Requests.bind(request, PlanRequest.class));
      case "apply" -> apply(Requests.bind(request, ApplyRequest.class));
      case "plan_copy" -> copy(Requests.bind(request, CopyRequest.class), Copier.Mode.CHECK);
      case "apply_copy" -> copy(Requests.bind(request, CopyRequest.class), Copier.Mode.COPY);
      case "instances" -> instances(request);
      case "facts" -> facts(Requests.bind(request, FactsRequest.class));
      default ->
          throw new AgentException(
              ErrorCode.UNSUPPORTED_REQUEST,
              "docker-digest %s does not support the operation %s; upgrade the agent"
                  .formatted(Version.NUMBER, Text.quoted(operation)));
    };
  }

  private Object hello(Hello request) {
    Object greeting = greeting(request.protocol());
    request.environment().forEach(this::requireSameVariable);
    return greeting;
  }

  /** A client with another engine, login or state directory must start an agent of its own. */
  private void requireSameVariable(String name, String value) {
    if (!hosts.get().environment().get(name).orElse("").equals(value)) {
      throw new AgentException(
          ErrorCode.ENVIRONMENT_MISMATCH, "this agent runs with another " + Text.printable(name));
    }
  }

  private Object status(JsonNode request) {
    Requests.bind(request, NoFields.class);
    if (resident == null) {
      throw new AgentException(
          ErrorCode.UNSUPPORTED_REQUEST,
          "only `docker-digest serve` has a status; send the request to its socket");
    }
    return resident.status();
  }

  private Object instances(JsonNode request) {
    Requests.bind(request, NoFields.class);
    return Map.of("instances", new Catalog(hosts.get()).instances());
  }

  private Object prefetch(PrefetchRequest request) {
    answers = new DigestCache();
    standing = Prefetch.NONE;
    List<Resource> resources =
        request.resources().stream().flatMap(json -> Resources.tryRead(json).stream()).toList();
    Host host = host();
    Catalog run = new Catalog(host);
    if (request.catalog() != null
        && !(resources.stream().allMatch(Resource::noop) && !resources.isEmpty())) {
      run.retainOnly(
          request.catalog().stream()
              .flatMap(name -> Reference.tryParse(name).stream())
              .collect(Collectors.toSet()),
          new Source(
              Text.printable(requireNonNullElse(request.runMode(), Source.AGENT)),
              request.manifest()));
    }
    standing = run.prefetch(resources);
    answers.forgetFailures();
    List<String> warnings = host.state().warnings();
    return warnings.isEmpty() ? Map.of() : Map.of("warnings", warnings);
  }

  private Object plan(PlanRequest request) {
    if (!requireNonNullElse(request.undisturbed(), false)) {
      standing = Prefetch.NONE;
    }
    return verdict(request.resource(), false);
  }

  private Object apply(ApplyRequest request) {
    standing = Prefetch.NONE;
    return verdict(request.resource(), true);
  }

  private Object verdict(@Nullable JsonNode json, boolean apply) {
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
  }

  private Object copy(CopyRequest request, Copier.Mode mode) {
    if (mode == Copier.Mode.COPY) {
      // A later resource may follow the target, whose prefetched answer is about to be wrong.
      answers = new DigestCache();
    }
    return CopyHandler.verdict(request.copy(), host(), mode);
  }

  private Object facts(FactsRequest request) {
    double seconds = requireNonNullElse(request.deadlineSeconds(), 8.0);
    Duration allowed = Duration.ofMillis((long) (Math.max(0, Math.min(seconds, 600)) * 1000));
    FactFinder finder = new FactFinder(allowed);
    Host host = hosts.get().by("puppet");
    return Json.object()
        .set("fact", finder.find(host, resident == null ? Optional.empty() : resident.fact()));
  }

  private Host host() {
    Host host = hosts.get();
    return host.with(host.remote().withCache(answers)).by("puppet");
  }
}
