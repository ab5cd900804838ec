package io.github.dockerdigest.sync;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Spelling;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.state.Declared;
import io.github.dockerdigest.state.ImageRecord;
import io.github.dockerdigest.workload.Inventory;
import io.github.dockerdigest.workload.Selection;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Works out which images a command is about. */
final class Subjects {
  private static final Pattern IMAGE_ID = Pattern.compile("(?:sha256:)?([0-9a-f]{12,64})");

  private final Host host;
  private final Inventory inventory;
  private final Sync.Request request;

  Subjects(Host host, Inventory inventory, Sync.Request request) {
    this.host = host;
    this.inventory = inventory;
    this.request = request;
  }

  /** In the order of the arguments; a sweep is sorted by name. */
  List<Subject> list() {
    Stream<Subject> unknownServices =
        inventory.swarmFailure().stream()
            .filter(any -> request.isSweep() || !request.selection().services().isEmpty())
            .map(failure -> new Subject.Settled(ImageReport.failed("swarm services", failure)));
    return Stream.concat(images().stream(), unknownServices).toList();
  }

  private List<Subject> images() {
    List<Reference> ofWorkloads = imagesOfNamedWorkloads();
    if (request.isSweep()) {
      return sweep();
    }
    if (request.images().isEmpty()) {
      return ofWorkloads.stream()
          .map(this::ownerOf)
          .distinct()
          .map(image -> open(image, Goal.Origin.NAMED))
          .toList();
    }
    List<Subject> subjects = request.images().stream().map(this::named).toList();
    Set<Reference> covered = new HashSet<>();
    for (Subject subject : subjects) {
      if (!(subject instanceof Subject.Open open)) {
        return subjects;
      }
      covered.addAll(open.goal().names());
    }
    for (Reference image : ofWorkloads) {
      if (!covered.contains(image)) {
        throw new AgentException(
            ErrorKind.CONFIG,
            "a workload that was named runs %s, which was not; name that image too, or name no image"
                .formatted(image.familiar()));
      }
    }
    return subjects;
  }

  private Subject named(String text) {
    try {
      Matcher id = IMAGE_ID.matcher(text);
      Optional<LocalImage> byId =
          id.matches()
              ? host.engine()
                  .images()
                  .find(text)
                  .filter(image -> image.id().hex().startsWith(id.group(1)))
              : Optional.empty();
      if (byId.isEmpty()) {
        return open(Reference.parse(text), Goal.Origin.NAMED);
      }
      List<Container> users =
          inventory.containers().stream()
              .filter(user -> user.imageId().equals(byId.get().id()))
              .toList();
      return new Subject.Settled(ImageReport.byId(text, byId.get().content().platform(), users));
    } catch (AgentException failure) {
      return new Subject.Settled(ImageReport.failed(Reference.asTyped(text), failure));
    }
  }

  private List<Subject> sweep() {
    Map<Reference, Goal.Origin> images = new TreeMap<>(Comparator.comparing(Reference::toString));
    inventory.containers().stream()
        .flatMap(container -> container.reference().stream())
        .forEach(image -> images.put(image, Goal.Origin.SWEEP));
    inventory.services().stream()
        .flatMap(service -> service.follows().stream())
        .forEach(image -> images.put(image, Goal.Origin.SWEEP));
    // Its containers may have temporary names, or be gone.
    host.state()
        .journal()
        .unfinished()
        .forEach(update -> images.put(update.image(), Goal.Origin.SWEEP));
    host.options().images().forEach(image -> images.put(image, Goal.Origin.NAMED));
    for (ImageRecord record : host.state().images().all()) {
      Declared puppet = record.puppet();
      if (puppet != null && puppet.wantsLocalImage()) {
        puppet.localTags().forEach(images::remove);
        images.put(record.image(), puppet.discovered() ? Goal.Origin.SWEEP : Goal.Origin.NAMED);
      }
    }
    List<Subject> subjects = new ArrayList<>();
    images.forEach((image, origin) -> subjects.add(open(image, origin)));
    inventory.containers().stream()
        .filter(container -> container.reference().isEmpty())
        .collect(Collectors.groupingBy(Container::image, TreeMap::new, Collectors.toList()))
        .forEach(
            (id, users) -> subjects.add(new Subject.Settled(ImageReport.byId(id, null, users))));
    return subjects;
  }

  private Subject open(Reference image, Goal.Origin origin) {
    try {
      return new Subject.Open(
          Goal.of(host, image, origin, request.localTags(), request.selection()));
    } catch (AgentException failure) {
      return new Subject.Settled(ImageReport.failed(image, failure));
    }
  }

  /** A name that Puppet keeps as a local tag follows that resource's image, not a registry. */
  private Reference ownerOf(Reference name) {
    return host.state().images().all().stream()
        .filter(record -> record.puppet() != null && record.puppet().localTags().contains(name))
        .map(ImageRecord::image)
        .findFirst()
        .orElse(name);
  }

  private List<Reference> imagesOfNamedWorkloads() {
    Map<String, Optional<Reference>> containers = new TreeMap<>();
    inventory.containers().forEach(each -> containers.put(each.name(), each.reference()));
    Map<String, Optional<Reference>> services = new TreeMap<>();
    inventory.services().forEach(each -> services.put(each.name(), each.follows()));
    List<String> namedServices =
        inventory.swarmFailure().isEmpty() ? request.selection().services() : List.of();
    return Stream.concat(
            imagesOf("container", request.selection().containers(), containers, "docker ps --all"),
            imagesOf("service", namedServices, services, "docker service ls"))
        .toList();
  }

  private static Stream<Reference> imagesOf(
      String kind, List<String> names, Map<String, Optional<Reference>> known, String listing) {
    return names.stream()
        .filter(name -> !name.equals(Selection.ALL))
        .map(
            name -> {
              Optional<Reference> image = known.get(name);
              if (image == null) {
                throw new AgentException(
                    ErrorKind.CONFIG,
                    "this engine has no %s named %s (see `%s`)%s"
                        .formatted(kind, name, listing, Spelling.suggestion(name, known.keySet())));
              }
              return image.orElseThrow(
                  () ->
                      new AgentException(
                          ErrorKind.CONFIG,
                          "%s %s was made from an image id, so it follows no tag; make it from a name"
                              .formatted(kind, name)));
            });
  }
}
