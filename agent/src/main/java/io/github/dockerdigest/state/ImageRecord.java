package io.github.dockerdigest.state;

import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Reference;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What this host remembers of one reference.
 *
 * @param puppet null unless Puppet names the image
 */
public record ImageRecord(
    Reference image,
    Observed observed,
    Deployed deployed,
    List<ImageVersion> quarantine,
    @Nullable Declared puppet) {
  private static final int QUARANTINE_LIMIT = 32;

  static ImageRecord blank(Reference image) {
    return new ImageRecord(image, Observed.NOTHING, Deployed.NOTHING, List.of(), null);
  }

  /** Whether its loss could let content out that is not wanted. */
  boolean holdsUpdatesBack() {
    return puppet != null || !quarantine.isEmpty();
  }

  /** Whether it holds little that another check would not find again. */
  boolean isDispensable() {
    return !holdsUpdatesBack()
        && observed.waiting().isEmpty()
        && deployed.withPulled(List.of()).equals(Deployed.NOTHING);
  }

  public ImageRecord observing(UnaryOperator<Observed> change) {
    return new ImageRecord(image, change.apply(observed), deployed, quarantine, puppet);
  }

  public ImageRecord deploying(UnaryOperator<Deployed> change) {
    return new ImageRecord(image, observed, change.apply(deployed), quarantine, puppet);
  }

  public ImageRecord quarantining(List<ImageVersion> bad) {
    List<ImageVersion> newestFirst =
        Stream.concat(bad.stream(), quarantine.stream())
            .distinct()
            .limit(QUARANTINE_LIMIT)
            .toList();
    return new ImageRecord(image, observed, deployed, newestFirst, puppet);
  }

  public ImageRecord withoutQuarantine() {
    return new ImageRecord(image, observed, deployed, List.of(), puppet);
  }

  public ImageRecord with(@Nullable Declared declared) {
    return new ImageRecord(image, observed, deployed, quarantine, declared);
  }
}
