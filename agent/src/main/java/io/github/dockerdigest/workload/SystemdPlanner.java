package io.github.dockerdigest.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.plan.DependencyOrder;
import io.github.dockerdigest.plan.Workload;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the systemd unit that creates a container, such as one from Puppet's {@code docker::run},
 * and checks that restarting it would work.
 */
final class SystemdPlanner {
  private static final List<String> UNIT_LABELS =
      List.of("docker-digest.unit", "PODMAN_SYSTEMD_UNIT");
  private static final Pattern SCRIPT =
      Pattern.compile("path=(/\\S*/docker-run-\\S+-(?:start|stop)\\.sh)");
  private static final Pattern PULLS =
      Pattern.compile("(?:docker|podman)\\S* (?:image )?pull |--pull[= ](?:always|newer)");
  private static final Pattern REMOVES =
      Pattern.compile("(?:docker|podman)\\S* (?:container )?rm |--rm\\b");
  private static final Pattern STARTS =
      Pattern.compile("(?:docker|podman)\\S* (?:container )?start ");
  private static final Pattern CREATES =
      Pattern.compile("(?:docker|podman)\\S* (?:-\\S+ )*+(?:container )?(?:run|create)\\s");
  private static final int SCRIPT_LIMIT = 1 << 20;

  private final Engine engine;
  private final Systemd systemd;
  private final HostImages images;
  private final String prefix;
  private final Map<String, Systemd.Unit> unitsByName = new HashMap<>();

  SystemdPlanner(Engine engine, Systemd systemd, HostImages images, String prefix) {
    this.engine = engine;
    this.systemd = systemd;
    this.images = images;
    this.prefix = prefix;
  }

  /** Empty if no unit manages the container. {@code tag} is what the unit must create it from. */
  Optional<Workload> plan(Inspection container, Reference tag) {
    return unitOf(container).map(unit -> workload(container, unit, tag));
  }

  /** False if the start script of the container's {@code docker::run} names another image. */
  boolean wouldCreate(Container container, Reference tag) {
    return unitNamedAfter(container).map(unit -> scriptsAllow(unit, tag)).orElse(true);
  }

  /**
   * The containers of the other units that require the units of {@code workloads}, and that systemd
   * therefore restarts too.
   */
  List<Workload> dependantsOf(List<Workload> workloads) {
    List<String> planned = workloads.stream().map(SystemdNotes::unitName).toList();
    return workloads.stream()
        .filter(each -> each.running() && each.restartsDependants())
        .flatMap(each -> systemd.stoppedWith(SystemdNotes.unitName(each)).stream())
        .distinct()
        .filter(unit -> !planned.contains(unit))
        .flatMap(
            unit ->
                containerOf(unit)
                    .map(
                        container ->
                            SystemdNotes.of(container, show(unit))
                                .restartedOnly()
                                .withImageBefore(container.container().imageId()))
                    .stream())
        .toList();
  }

  /** The containers of the units that the container's unit requires, also through other units. */
  List<Container> requiredByUnitOf(Container container) {
    List<String> units =
        new ArrayList<>(unitOf(container).map(Systemd.Unit::name).stream().toList());
    List<Container> found = new ArrayList<>();
    for (int index = 0; index < units.size(); index++) {
      for (String unit : show(units.get(index)).needs()) {
        if (unit.endsWith(".service") && !units.contains(unit)) {
          units.add(unit);
          containerOf(unit).ifPresent(each -> found.add(each.container()));
        }
      }
    }
    return found;
  }

  /** Whether its unit requires a container's unit, or a container's unit requires it. */
  boolean hasRelatedUnit(Container container) {
    return unitOf(container).stream()
        .flatMap(Systemd.Unit::related)
        .anyMatch(unit -> containerOf(unit).isPresent());
  }

  /**
   * A container that joins this container's namespaces would lose them, unless systemd restarts
   * both.
   */
  void requireDependantsRestart(Inspection container, Dependants dependants) {
    for (Inspection dependant : dependants.joining(container)) {
      Optional<String> unit = unitOf(container).map(Systemd.Unit::name);
      if (unit.isPresent()
          && dependant.running()
          && unitOf(dependant).filter(other -> other.needs().contains(unit.get())).isEmpty()) {
        throw Refusals.of(
            container,
            dependant + " shares its namespaces, and would be cut off",
            "run that container from a unit that requires "
                + unit.get()
                + " (depends in docker::run)");
      }
    }
  }

  /** Each unit comes after the units that it requires, whose restart would restart it again. */
  List<Workload> inOrder(List<Workload> workloads) {
    return DependencyOrder.sort(
        workloads,
        (one, other) ->
            show(SystemdNotes.unitName(one)).needs().contains(SystemdNotes.unitName(other)));
  }

  boolean owns(Inspection container) {
    return label(container.container()).isPresent()
        || unitNamedAfter(container.container()).isPresent();
  }

  /** Returns one lock key for the container's unit, and one for each dependency of that unit. */
  List<String> lockKeys(Container container) {
    return unitOf(container).stream()
        .flatMap(
            unit ->
                Stream.concat(
                    Stream.of(unit.toString()),
                    unit.related().map(other -> Dependants.pairKey(unit.name(), other))))
        .toList();
  }

  private Systemd.Unit show(String unit) {
    return unitsByName.computeIfAbsent(unit, systemd::show);
  }

  private Optional<Systemd.Unit> unitOf(Inspection container) {
    return labelled(container).or(() -> unitNamedAfter(container.container()));
  }

  private Optional<Systemd.Unit> unitOf(Container container) {
    return systemd.isRunning()
        ? label(container).map(this::show).or(() -> unitNamedAfter(container))
        : Optional.empty();
  }

  private Optional<Inspection> containerOf(String unit) {
    if (!unit.endsWith(".service")) {
      return Optional.empty();
    }
    Stream<Inspection> byName =
        Stream.of(unit)
            .filter(name -> name.startsWith(prefix))
            .flatMap(
                name ->
                    engine
                        .containers()
                        .named(name.substring(prefix.length(), name.lastIndexOf('.')))
                        .stream());
    Stream<Inspection> byLabel =
        UNIT_LABELS.stream()
            .flatMap(label -> engine.containers().withLabels(List.of(label + "=" + unit)).stream());
    return Stream.concat(byName, byLabel)
        .filter(each -> each.running() && each.container().reference().isPresent())
        .filter(each -> unitOf(each.container()).filter(own -> own.name().equals(unit)).isPresent())
        .findFirst();
  }

  private Optional<Systemd.Unit> labelled(Inspection container) {
    return label(container.container())
        .map(
            name ->
                Optional.of(name)
                    .filter(any -> systemd.isRunning())
                    .map(this::show)
                    .filter(Systemd.Unit::isLoaded)
                    .orElseThrow(
                        () ->
                            Refusals.of(
                                container,
                                "its label names the unit "
                                    + Text.quoted(name)
                                    + ", which systemd does not have here",
                                "correct the label, or run the agent on the host that has the"
                                    + " unit")));
  }

  /** The name alone is not enough: docker-registry.service does not run a container `registry`. */
  private Optional<Systemd.Unit> unitNamedAfter(Container container) {
    if (!systemd.isRunning()) {
      return Optional.empty();
    }
    String name = Pattern.quote(container.name());
    Pattern createsIt =
        Pattern.compile(
            "/docker-run-" + name + "-start\\.sh| run .*--name[= ]" + name + "(?![\\w.-])");
    return Optional.of(show(prefix + container.name() + ".service"))
        .filter(unit -> unit.isLoaded() && createsIt.matcher(unit.commands()).find());
  }

  /** Ignores labels from the image, whose publisher must not choose which unit root restarts. */
  private Optional<String> label(Container container) {
    return UNIT_LABELS.stream()
        .filter(key -> !container.label(key).isEmpty() && !images.inheritsLabel(key, container))
        .map(container::label)
        .findFirst();
  }

  private Workload workload(Inspection container, Systemd.Unit unit, Reference tag) {
    requireFreshContainer(container, unit);
    if (!scriptsAllow(unit, tag)) {
      throw Refusals.of(
          container,
          "the start script of " + unit + " no longer names " + tag.familiar(),
          "let Puppet update it, or run `systemctl restart " + unit.name() + "`");
    }
    KubePlay.in(unit).ifPresent(play -> play.requireNoPull(container, engine.version()));
    if (container.running() && !unit.isActive()) {
      throw Refusals.of(
          container,
          "it runs, while its " + unit + " does not",
          "run `systemctl restart " + unit.name() + "` once");
    }
    return SystemdNotes.of(container, unit).movedTo(tag);
  }

  /**
   * False only if a script of {@code docker::run} names the repository, and never this tag of it.
   */
  private static boolean scriptsAllow(Systemd.Unit unit, Reference tag) {
    List<Reference> named =
        Stream.of(scriptsOf(unit).split("[\\s'\"]+", -1))
            .flatMap(word -> Reference.tryParse(word).stream())
            .filter(name -> name.repository().equals(tag.repository()))
            .toList();
    return named.isEmpty() || named.contains(tag);
  }

  private static String scriptsOf(Systemd.Unit unit) {
    return SCRIPT
        .matcher(unit.commands())
        .results()
        .map(script -> read(script.group(1)))
        .collect(Collectors.joining());
  }

  /** A restart must create a new container from the local tag. */
  private static void requireFreshContainer(Inspection container, Systemd.Unit unit) {
    String steps = unit.commands() + scriptsOf(unit);
    if (PULLS.matcher(steps).find()) {
      throw Refusals.of(
          container,
          unit + " pulls the tag whenever it starts, so it could not be rolled back",
          "remove that pull (pull_on_start in docker::run)");
    }
    if (STARTS.matcher(steps).find() && !REMOVES.matcher(steps).find()) {
      throw Refusals.of(
          container,
          unit + " never removes it, so a restart would run the old image again",
          "have it make a new one at each start (remove_container_on_start in docker::run, --new in"
              + " podman generate systemd)");
    }
    if (!container.running() && !unit.isActive() && !CREATES.matcher(steps).find()) {
      throw Refusals.of(
          container,
          "its " + unit + " is stopped, and does not show that it would make the container again",
          "start the unit, or remove the container");
    }
  }

  private static String read(String script) {
    try (InputStream file = Files.newInputStream(Path.of(script))) {
      return new String(file.readNBytes(SCRIPT_LIMIT), UTF_8);
    } catch (IOException e) {
      throw new AgentException(
          ErrorCode.RESTART_REFUSED,
          "could not read " + script + ": " + Text.cause(e) + "; run as root",
          e);
    }
  }
}
