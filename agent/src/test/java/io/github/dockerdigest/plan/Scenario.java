package io.github.dockerdigest.plan;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Durations;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.image.SourceLink;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.Inventory;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.inventory.Replica;
import io.github.dockerdigest.inventory.Service;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.spec.Action;
import io.github.dockerdigest.spec.Caller;
import io.github.dockerdigest.spec.Ensure;
import io.github.dockerdigest.spec.ImageSpec;
import io.github.dockerdigest.spec.ImageSpec.Origin;
import io.github.dockerdigest.spec.Intervention;
import io.github.dockerdigest.spec.PolicyLabels;
import io.github.dockerdigest.spec.PolicySettings;
import io.github.dockerdigest.spec.PuppetSpec;
import io.github.dockerdigest.spec.Select;
import io.github.dockerdigest.spec.Selection;
import io.github.dockerdigest.spec.UpdatePolicy;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Builds the planner's input from a line of words, and prints its output. A version is a number.
 *
 * <pre>
 * tag=1 registry=2        the local tag's version, and the registry's; 2b is 2 with another digest
 * registry=not_found      the registry's error
 * web=1,stopped,keep:3    a container, with its version, state and labels
 * down=web                the verdict on a workload; also failed_probation, crashed and ok
 * tagged=1                what the agent last put under the tag
 * kept=1 to               a previous image, which rollback --to has chosen
 * svc.api=1,job           a swarm service
 * select=* or select=web  the workloads to restart
 * set.K=V entry.K=V puppet.K=V   the general settings, the image's entry, and Puppet's attributes
 * </pre>
 */
final class Scenario {
  static final Reference IMAGE = Reference.parse("example.com/app:latest");
  private static final ZonedDateTime MONDAY_NOON = ZonedDateTime.parse("2026-06-01T12:00Z");
  private static final Platform PLATFORM = Platform.parse("linux/amd64");
  private static final List<String> CONTAINERS = List.of("web", "worker");

  private final Map<String, String> words = new LinkedHashMap<>();

  private final Reference reference;

  Scenario(String given) {
    this(IMAGE, given);
  }

  Scenario(Reference reference, String given) {
    this.reference = reference;
    for (String word : given.split(" +")) {
      String[] parts = word.split("=", 2);
      words.put(parts[0], parts.length == 1 ? "" : parts[1]);
    }
  }

  ImagePlan plan() {
    return Planner.plan(observe());
  }

  /** The status, the reason and the changes, such as {@code outdated new_content: pull 2}. */
  String print() {
    try {
      return print(plan());
    } catch (AgentException error) {
      return "error " + error.code();
    }
  }

  static String print(ImagePlan plan) {
    Decision decision = plan.tag().decision();
    List<String> changes =
        Change.of(plan, List.of()).stream()
            .map(
                change ->
                    change.action()
                        + " "
                        + switch (change.action()) {
                          case PULL -> plan.pull().orElseThrow().content().version();
                          case ROLL_BACK -> "to " + plan.rollbackTo().content().version();
                          default -> change.target().replace("docker.io/library/", "");
                        })
            .toList();
    return decision.status()
        + (decision.reason() == null ? "" : " " + decision.reason())
        + (changes.isEmpty() ? "" : ": " + String.join(", ", changes));
  }

  static String versionOf(Digest id) {
    return id == null
        ? "none"
        : Stream.of("0", "1", "2", "3")
            .filter(each -> image(each).id().equals(id))
            .findFirst()
            .orElseThrow();
  }

  static LocalImage image(String name) {
    ImageVersion version = version(name);
    return new LocalImage(
        version.content().config(),
        List.of(IMAGE.repository().at(version.digest())),
        version.content(),
        Instant.EPOCH,
        Json.object());
  }

  static ImageVersion version(String name) {
    String number = name.substring(0, 1);
    return new ImageVersion(
        Digest.of("index " + name),
        new Content(Digest.of(number), Digest.of(number), PLATFORM, number));
  }

  private ObservedImage observe() {
    Map<String, UpdatePolicy> labels = new TreeMap<>();
    List<Container> containers =
        CONTAINERS.stream().filter(words::containsKey).map(this::container).toList();
    containers.forEach(
        each -> labels.put(each.name(), PolicyLabels.parse(each.name(), each.labels(), Map.of())));
    Inventory inventory = new Inventory(containers, List.of(), List.of(), Optional.empty());
    EffectiveSpec sources =
        new EffectiveSpec(
            spec(),
            new PolicySettings(
                policy("set."),
                UpdatePolicy.EMPTY,
                List.of(),
                Map.of(reference, policy("entry.")),
                List.of(),
                words.containsKey("labelled") ? Select.LABELLED : Select.ALL));
    ImageSpec spec = sources.with(labels, inventory);
    ObservedImage.Host host =
        new ObservedImage.Host(MONDAY_NOON, "host", PLATFORM, true, words.containsKey("offline"));
    List<ObservedImage.ObservedService> services =
        words.containsKey("svc.api")
            ? List.of(service(sources.actionOf(UpdatePolicy.EMPTY)))
            : List.of();
    return new ObservedImage(
        spec,
        host,
        record(),
        services.isEmpty() ? tag(words.get("tag")) : null,
        words.containsKey("untagged") ? tag(words.get("untagged")) : null,
        words.containsKey("hand-pulled") ? image(words.get("hand-pulled")) : null,
        words.getOrDefault("alias", "").isEmpty()
            ? Map.of()
            : Map.of(Reference.parse("alias"), version(words.get("alias")).content()),
        containers.stream()
            .map(
                each ->
                    new ObservedImage.ObservedContainer(
                        each,
                        list(each.name()).contains("image-gone")
                            ? null
                            : image(list(each.name()).get(0)),
                        labels.get(each.name()),
                        sources.actionOf(labels.get(each.name())),
                        list(each.name()).contains("interactive")))
            .toList(),
        services,
        list("kept").stream().map(Scenario::image).toList(),
        Stream.of(WorkloadHealth.Verdict.values())
            .flatMap(
                verdict ->
                    list(verdict.name().toLowerCase(Locale.ROOT)).stream()
                        .map(name -> health(name, verdict)))
            .toList(),
        inventory,
        constraints(),
        Tracking.of(reference, reference));
  }

  private ImageRecord record() {
    ImageRecord record =
        ImageRecord.empty(reference)
            .withQuarantined(versions("quarantined"))
            .withRetryOf(versions("retry"), MONDAY_NOON.toInstant());
    return record.with(
        record
            .deployed()
            .withFailedPins(versions("failed-pin"))
            .with(
                new Deployment(
                    words.containsKey("tagged") ? image(words.get("tagged")).id() : null,
                    List.of(),
                    List.of(),
                    versions("blamed"),
                    policy("deployed."))));
  }

  private Constraints constraints() {
    Map<Digest, Signature> signed = new HashMap<>();
    versions("signed")
        .forEach(
            each ->
                signed.put(each.digest(), new Signature(each.digest(), true, "signed by key a")));
    return new Constraints(
        null,
        new Signatures(
            words.containsKey("signed"), false, signed, null, words.containsKey("untrusted")),
        words.containsKey("ran-before"),
        new ManualControls(
            list("frozen").stream()
                .map(
                    time ->
                        new Freeze(
                            null, MONDAY_NOON.toInstant().plus(Durations.parse(time)), "", "alice"))
                .toList(),
            versions("approved").stream()
                .map(each -> new ManualControls.Approved(reference, each))
                .toList()),
        new Intervention(
            null,
            "",
            words.containsKey("now"),
            words.containsKey("to") ? versions("kept").get(0).digest() : null));
  }

  /** A workload without a container is a unit on version 2. */
  private WorkloadHealth health(String name, WorkloadHealth.Verdict verdict) {
    boolean unit = !words.containsKey(name);
    Workload workload =
        new Workload(
            unit ? Workload.Kind.SYSTEMD : Workload.Kind.CONTAINER,
            name,
            reference,
            true,
            Json.object());
    DeployedWorkload deployed =
        new DeployedWorkload(workload, null, Instant.EPOCH, null, false, null);
    Replica.State state =
        unit || list(name).contains("stopped") ? Replica.State.STOPPED : Replica.State.RUNNING;
    return new WorkloadHealth(
        deployed,
        deployed,
        List.of(new Replica(name, state, Instant.EPOCH, 0, List.of(), null)),
        verdict,
        name,
        "it failed",
        image(unit ? "2" : list(name).get(0)),
        List.of());
  }

  private List<ImageVersion> versions(String word) {
    return list(word).stream().map(Scenario::version).toList();
  }

  private ImageSpec spec() {
    List<String> selected = list("select");
    Selection selection =
        words.containsKey("svc.api")
            ? new Selection(List.of(), selected)
            : new Selection(selected, List.of());
    Origin origin =
        Origin.valueOf(words.getOrDefault("origin", "argument").toUpperCase(Locale.ROOT));
    PuppetSpec puppet = words.containsKey("ensure") ? puppet() : null;
    if (origin == Origin.RESOURCE) {
      return ImageSpec.ofResource(reference, puppet);
    }
    return ImageSpec.of(
            reference,
            words.containsKey("resident") ? Caller.RESIDENT : Caller.COMMAND,
            words.containsKey("resident") ? Origin.DISCOVERED : origin,
            words.containsKey("alias") ? List.of(Reference.parse("alias")) : List.of(),
            selection)
        .withStored(puppet);
  }

  private PuppetSpec puppet() {
    String ensure = words.get("ensure");
    return new PuppetSpec(
        Ensure.parse(ensure.matches("[0-9]") ? version(ensure).digest().toString() : ensure),
        List.of(),
        words.containsKey("containers") ? list("containers") : null,
        null,
        policy("puppet."),
        null,
        words.containsKey("staged"),
        null,
        false,
        words.containsKey("discovered"),
        new PuppetSpec.Related(List.of(), list("docker_compose"), Map.of()),
        null);
  }

  private ObservedImage.ObservedTag tag(String local) {
    boolean built = words.containsKey("built");
    return new ObservedImage.ObservedTag(
        local == null ? null : image(local),
        PLATFORM,
        local == null || built ? null : version(local).digest(),
        upstream(local),
        Upstream.NOT_ASKED,
        !built,
        SourceLink.NONE);
  }

  private Upstream upstream(String deployed) {
    String answer =
        words.getOrDefault("ensure", "").matches("[0-9]")
            ? words.get("ensure")
            : words.get("registry");
    if (!answer.matches("[0-9]b?")) {
      return Upstream.failed(
          new AgentException(ErrorCode.valueOf(answer.toUpperCase(Locale.ROOT)), answer));
    }
    String flapping = words.containsKey("flapping") ? "it flaps" : null;
    Instant firstSeen =
        MONDAY_NOON.toInstant().minus(Durations.parse(words.getOrDefault("age", "0s")));
    return answer.equals(deployed)
        ? Upstream.unchanged(version(answer).digest(), flapping)
        : Upstream.offering(
            version(answer), List.of(new Candidate(version(answer), firstSeen)), flapping);
  }

  private Container container(String name) {
    List<String> traits = list(name);
    Map<String, String> labels = new HashMap<>();
    traits.stream()
        .filter(each -> each.contains(":"))
        .map(each -> each.split(":", 2))
        .forEach(
            label ->
                labels.put(
                    ("docker-digest." + label[0])
                        .replace("docker-digest.watchtower", "com.centurylinklabs.watchtower"),
                    label[1]));
    if (traits.contains("compose")) {
      labels.putAll(
          Map.of(
              "com.docker.compose.project",
              "shop",
              "com.docker.compose.service",
              name + "-service"));
    }
    return Container.of(
        "id-" + name,
        name,
        reference.toString(),
        image(traits.get(0)).id(),
        labels,
        traits.contains("stopped") ? "exited" : "running");
  }

  private ObservedImage.ObservedService service(Action action) {
    List<String> traits = list("svc.api");
    ImageVersion running = version(traits.get(0));
    Service service =
        new Service(
            Lab.json(
                "{'ID':'s','Spec':{'Name':'api','TaskTemplate':{'ContainerSpec':{'Image':'%s'}}}}",
                reference.pinnedTo(running.digest())));
    return new ObservedImage.ObservedService(
        service,
        UpdatePolicy.EMPTY,
        action,
        running,
        upstream(traits.get(0)),
        traits.contains("job"),
        !traits.contains("follower"));
  }

  private UpdatePolicy policy(String prefix) {
    Map<String, String> values = new HashMap<>();
    words.forEach(
        (name, value) -> {
          if (name.startsWith(prefix)) {
            values.put(name.substring(prefix.length()), value);
          }
        });
    return UpdatePolicy.parse(values);
  }

  private List<String> list(String name) {
    return words.getOrDefault(name, "").isEmpty() ? List.of() : List.of(words.get(name).split(","));
  }
}
