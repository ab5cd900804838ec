package io.github.dockerdigest.spec;

import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.Service;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Containers and swarm services, by name. {@code *} selects all that use the image. */
public record Selection(List<String> containers, List<String> services) {
  private static final String ENABLE_LABEL = "docker-digest.enable";
  private static final Pattern NAME = Pattern.compile("\\*|[a-zA-Z0-9][a-zA-Z0-9_.-]*");

  public static final String ALL = "*";
  public static final Selection NONE = new Selection(List.of(), List.of());
  public static final Selection EVERYTHING = new Selection(List.of(ALL), List.of(ALL));

  public Selection {
    for (String name : Stream.concat(containers.stream(), services.stream()).toList()) {
      if (!NAME.matcher(name).matches()) {
        throw Values.invalid(
            name,
            "is not the name of a container or service; write it as `docker ps` shows it, one name"
                + " at a time");
      }
    }
  }

  /**
   * Whether {@code *} includes the container: not if it opts out, or is a {@code compose run} job.
   */
  public static boolean followsItsImage(Container container) {
    return !isOff(container.label(ENABLE_LABEL))
        && !container.label("com.docker.compose.oneoff").equalsIgnoreCase("true");
  }

  /** The label with which a container opts out of {@code *}, for messages. */
  public static Optional<String> optOutLabel(Container container) {
    return Optional.of(container.label(ENABLE_LABEL).strip())
        .filter(Selection::isOff)
        .map(value -> ENABLE_LABEL + "=" + value);
  }

  public boolean names(Container container) {
    return containers.contains(container.name());
  }

  public boolean names(Service service) {
    return services.contains(service.name());
  }

  public boolean includes(Container container) {
    return names(container) || (containers.contains(ALL) && followsItsImage(container));
  }

  public boolean includes(Service service) {
    return names(service) || (services.contains(ALL) && !isOff(service.label(ENABLE_LABEL)));
  }

  public boolean onlyServices() {
    return containers.isEmpty() && !services.isEmpty();
  }

  public boolean hasNames() {
    return !Stream.concat(containers.stream(), services.stream()).allMatch(ALL::equals);
  }

  public Selection and(Selection other) {
    return new Selection(
        Stream.concat(containers.stream(), other.containers.stream()).distinct().toList(),
        Stream.concat(services.stream(), other.services.stream()).distinct().toList());
  }

  public Selection andContainers(List<String> names) {
    return and(new Selection(names, List.of()));
  }

  /** Replaces each {@code *} with the corresponding list of {@code allowed}. Names stay. */
  public Selection limitedTo(Selection allowed) {
    return new Selection(limit(containers, allowed.containers), limit(services, allowed.services));
  }

  private static List<String> limit(List<String> names, List<String> allowed) {
    return names.stream()
        .flatMap(name -> name.equals(ALL) ? allowed.stream() : Stream.of(name))
        .distinct()
        .toList();
  }

  private static boolean isOff(String label) {
    return Set.of("false", "no", "off", "0").contains(label.strip().toLowerCase(Locale.ROOT));
  }
}
