package io.github.dockerdigest.spec;

import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.Service;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The containers and swarm services that a run may restart, by name. {@code *} stands for all that
 * the {@link Select} setting includes.
 */
public record Selection(List<String> containers, List<String> services, Select select) {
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

  public Selection(List<String> containers, List<String> services) {
    this(containers, services, Select.ALL);
  }

  public Selection with(Select other) {
    return new Selection(containers, services, other);
  }

  /**
   * Whether {@code *} includes the container: not if it opts out, or is a {@code compose run} job.
   */
  public boolean followsItsImage(Container container) {
    return select.includes(container.labels()) && !isOneOff(container);
  }

  public static boolean isOneOff(Container container) {
    return container.label("com.docker.compose.oneoff").equalsIgnoreCase("true");
  }

  /** The label with which a container opts out of {@code *}, for messages. */
  public static Optional<String> optOutLabel(Container container) {
    return Select.optOut(container.labels());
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
    return names(service) || (services.contains(ALL) && select.includes(service.labels()));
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
        Stream.concat(services.stream(), other.services.stream()).distinct().toList(),
        select);
  }

  public Selection andContainers(List<String> names) {
    return and(new Selection(names, List.of()));
  }

  /** Replaces each {@code *} with the corresponding list of {@code allowed}. Names stay. */
  public Selection limitedTo(Selection allowed) {
    return new Selection(
        limit(containers, allowed.containers), limit(services, allowed.services), select);
  }

  private static List<String> limit(List<String> names, List<String> allowed) {
    return names.stream()
        .flatMap(name -> name.equals(ALL) ? allowed.stream() : Stream.of(name))
        .distinct()
        .toList();
  }
}
