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
import io.github.dockerdigest.notify.Notifier;
import io.github.dockerdigest.notify.RunSummary;
import io.github.dockerdigest.puppet.Catalog;
import io.github.dockerdigest.puppet.CatalogRun;
import io.github.dockerdigest.puppet.FactFinder;
import io.github.dockerdigest.puppet.ManagedImages;
import io.github.dockerdigest.puppet.Prefetch;
import io.github.dockerdigest.puppet.Resource;
import io.github.dockerdigest.puppet.ResourceHandler;
import io.github.dockerdigest.puppet.ResourceResult;
import io.github.dockerdigest.reconcile.Reconciler;
import io.github.dockerdigest.resolve.DigestCache;
import io.github.dockerdigest.resolve.Resolver;
import io.github.dockerdigest.settings.Settings;
import io.github.dockerdigest.spec.Caller;
import io.github.dockerdigest.state.LastCatalog.Source;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Answers the requests of one Puppet run, which docs/protocol.md describes. The registries' answers
 * are cached for that run.
 */
public final class RequestHandler extends RpcServer {
  private record NoFields() {}

  private record Hello(
      @JsonSetter(nulls = FAIL) String protocol,
      @JsonSetter(nulls = AS_EMPTY) Map<String, String> environment) {}

  /**
   * Sent before Puppet applies the first resource.
   *
   * @param catalog the names of all images in the catalog
   * @param runMode Puppet's run mode, which tells {@code puppet agent} from {@code puppet apply}
   * @param manifest the file that {@code puppet apply} was given
   */
  private record PrefetchRequest(
      @JsonSetter(nulls = AS_EMPTY) List<JsonNode> resources,
      @Nullable List<String> catalog,
      @Nullable String runMode,
      @Nullable String manifest) {}

  /** {@code undisturbed} is ignored. It is accepted because protocol 1 has that field. */
  private record PlanRequest(@Nullable JsonNode resource, @Nullable Boolean undisturbed) {}

  private record ApplyRequest(@Nullable JsonNode resource) {}

  private record CopyRequest(@Nullable JsonNode copy) {}

  private record FactsRequest(@Nullable Double deadlineSeconds) {}

  private final Components components;
  private final @Nullable ResidentStatus resident;
  private final ResolveHandler resolveHandler;
  private final RunSummary summary;
  private final ManagedImages managed = new ManagedImages();
  private DigestCache digests = new DigestCache();
  private Prefetch prefetched = Prefetch.NONE;
  private CatalogRun run = new CatalogRun(List.of());

  public RequestHandler(
      Components components,
      FleetCache fleet,
      @Nullable ResidentStatus resident,
      Supplier<Notifier> notifiers) {
    this.summary = new RunSummary(notifiers, Caller.PUPPET);
    this.resolveHandler = new ResolveHandler(fleet);
    this.resident = resident;
    this.components = components;
  }

  @Override
  Object handle(String operation, JsonNode request) {
    return switch (operation) {
      case "hello" -> hello(Requests.bind(request, Hello.class));
      case "resolve", "newest", "stage" -> resolveHandler.handle(operation, request);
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

  /** Puppet uses one connection for a whole run, so the run has ended: send its notification. */
  @Override
  void disconnected() {
    try (summary) {
      summary.send(
          reports -> managed.report(() -> components.reconciler(components.settings()), reports));
    }
  }

  private Object hello(Hello request) {
    Object greeting = greeting(request.protocol());
    request.environment().forEach(this::requireSameVariable);
    return greeting;
  }

  /** A client with another engine, login or state directory must start its own agent process. */
  private void requireSameVariable(String name, String value) {
    if (!components.environment().get(name).orElse("").equals(value)) {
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
    return Map.of("instances", catalog(components.reconciler(components.settings())).instances());
  }

  private Object prefetch(PrefetchRequest request) {
    digests = new DigestCache();
    prefetched = Prefetch.NONE;
    List<Resource> resources =
        request.resources().stream().flatMap(json -> Resources.tryRead(json).stream()).toList();
    run = new CatalogRun(resources);
    Settings settings = components.settings();
    Resolver resolver = components.resolver(settings, digests);
    Catalog catalog;
    try {
      catalog = catalog(components.reconciler(settings, resolver, Resource.logins(resources)));
    } catch (AgentException invalidEngineAddress) {
      // Each resource reports this error, unless an earlier resource has fixed its cause by then.
      return Map.of();
    }
    List<String> warnings = new ArrayList<>();
    boolean noop = !resources.isEmpty() && resources.stream().allMatch(Resource::noop);
    if (request.catalog() != null && !noop) {
      catalog.retainOnly(
          request.catalog().stream()
              .flatMap(name -> Reference.tryParse(name).stream())
              .collect(Collectors.toSet()),
          new Source(
              Text.printable(requireNonNullElse(request.runMode(), Source.AGENT)),
              request.manifest()));
    }
    if (!resources.stream().allMatch(Resource::noop)) {
      summary.begin();
      warnings.addAll(catalog.resumeUnmanaged(resources));
    }
    prefetched = catalog.prefetch(resources);
    digests.forgetFailures();
    warnings.addAll(resolver.state().warnings());
    return warnings.isEmpty() ? Map.of() : Map.of("warnings", warnings);
  }

  private Object plan(PlanRequest request) {
    return handle(request.resource(), handler -> handler.plan(prefetched));
  }

  private Object apply(ApplyRequest request) {
    prefetched = Prefetch.NONE;
    return handle(request.resource(), ResourceHandler::apply);
  }

  /** The settings are read for each request, as an earlier resource may have written them. */
  private ResourceResult handle(
      @Nullable JsonNode json, Function<ResourceHandler, ResourceResult> operation) {
    Settings settings = components.settings();
    try {
      Resource resource = Resources.read(json);
      run.add(resource);
      if (!resource.noop()) {
        summary.begin();
      }
      managed.add(resource, prefetched.inSync().get(resource));
      Resolver resolver = components.resolver(settings, digests);
      Reconciler reconciler = components.reconciler(settings, resolver, run.loginsFor(resource));
      return operation.apply(new ResourceHandler(reconciler, resolver.state(), resource, run));
    } catch (AgentException error) {
      return ResourceResult.failure(error, List.of());
    }
  }

  private Object copy(CopyRequest request, Copier.Mode mode) {
    if (mode == Copier.Mode.COPY) {
      summary.begin();
      // A later resource may use the target tag, and the copy makes its prefetched digest out of
      // date.
      digests = new DigestCache();
      prefetched = Prefetch.NONE;
    }
    return CopyHandler.verdict(
        request.copy(), components.resolver(components.settings(), digests), mode);
  }

  private Object facts(FactsRequest request) {
    double seconds = requireNonNullElse(request.deadlineSeconds(), 8.0);
    FactFinder finder =
        new FactFinder(Duration.ofMillis((long) (Math.max(0, Math.min(seconds, 600)) * 1000)));
    Settings settings = components.settings();
    Resolver resolver = components.resolver(settings);
    Optional<JsonNode> known = resident == null ? Optional.empty() : resident.fact();
    return Json.object()
        .set(
            "fact",
            finder.find(
                () -> components.reconciler(settings, resolver, Map.of()),
                resolver.state(),
                known));
  }

  private static Catalog catalog(Reconciler reconciler) {
    return new Catalog(reconciler, reconciler.recorder().state());
  }
}
