package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.Service;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The workloads that must run an image's content: names, or {@code *} for all that were made from
 * the image.
 */
public record Selection(List<String> containers, List<String> services) {
  private static final String ENABLE_LABEL = "docker-digest.enable";
  private static final Pattern NAME = Pattern.compile("\\*|[a-zA-Z0-9][a-zA-Z0-9_.-]*");

  public static final String ALL = "*";
  public static final Selection NONE = new Selection(List.of(), List.of());
  public static final Selection EVERYTHING = new Selection(List.of(ALL), List.of(ALL));

  public Selection {
    for (String name : Stream.concat(containers.stream(), services.stream()).toList()) {
      if (!NAME.matcher(name).matches()) {
        throw new AgentException(
            ErrorKind.CONFIG,
            Text.quoted(name)
                + " is not the name of a container or service; write it as `docker ps` shows it,"
                + " one name at a time");
      }
    }
  }

  public boolean names(Container container) {
    return containers.contains(container.name());
  }

  public boolean includes(Container container) {
    return names(container) || (containers.contains(ALL) && followsItsImage(container));
  }

  public boolean includes(Service service) {
    return services.contains(service.name())
        || (services.contains(ALL) && !isOff(service.label(ENABLE_LABEL)));
  }

  public boolean onlyServices() {
    return containers.isEmpty() && !services.isEmpty();
  }

  public Selection and(Selection other) {
    return new Selection(
        Stream.concat(containers.stream(), other.containers.stream()).distinct().toList(),
        Stream.concat(services.stream(), other.services.stream()).distinct().toList());
  }

  /** Replaces each {@code *} by what {@code allowed} has of that kind. Names stay. */
  public Selection limitedTo(Selection allowed) {
    return new Selection(limit(containers, allowed.containers), limit(services, allowed.services));
  }

  private static List<String> limit(List<String> names, List<String> allowed) {
    return names.stream()
        .flatMap(name -> name.equals(ALL) ? allowed.stream() : Stream.of(name))
        .distinct()
        .toList();
  }

  /** False for one that has opted out, and for a job of {@code compose run}. */
  public static boolean followsItsImage(Container container) {
    return whyExcluded(container).isEmpty();
  }

  /** Why {@code *} leaves a container out, if it does. */
  public static Optional<String> whyExcluded(Container container) {
    String enable = container.label(ENABLE_LABEL);
    if (isOff(enable)) {
      return Optional.of("its label `%s=%s`".formatted(ENABLE_LABEL, enable.strip()));
    }
    return ComposeService.isJob(container)
        ? Optional.of("the exclusion of `compose run` jobs")
        : Optional.empty();
  }

  private static boolean isOff(String label) {
    return Set.of("false", "no", "off", "0").contains(label.strip().toLowerCase(Locale.ROOT));
  }
}
