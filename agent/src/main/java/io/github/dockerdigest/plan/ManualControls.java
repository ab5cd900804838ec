package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Reference;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The freezes and approvals that operators have set by command. */
public record ManualControls(List<Freeze> freezes, List<Approved> approvals) {
  public static final ManualControls NONE = new ManualControls(List.of(), List.of());
  private static final int APPROVALS_PER_IMAGE = 8;

  /**
   * An approval to deploy {@code version} for {@code image}, or for a newer tag that {@code track}
   * moves it to.
   */
  public record Approved(Reference image, ImageVersion version) {}

  /** The freezes and approvals that apply to an image with these names. */
  public ManualControls of(List<Reference> names) {
    return new ManualControls(
        freezes.stream()
            .filter(each -> each.image() == null || names.contains(each.image()))
            .toList(),
        approvals.stream().filter(each -> names.contains(each.image())).toList());
  }

  public ManualControls activeAt(Instant now) {
    return without(freeze -> !freeze.until().isAfter(now));
  }

  /** Replaces an earlier freeze of the same image, so a freeze can also be shortened. */
  public ManualControls with(Freeze added) {
    Stream<Freeze> others =
        freezes.stream().filter(each -> !Objects.equals(each.image(), added.image()));
    return new ManualControls(Stream.concat(others, Stream.of(added)).toList(), approvals);
  }

  public ManualControls without(Predicate<Freeze> lifted) {
    return new ManualControls(freezes.stream().filter(lifted.negate()).toList(), approvals);
  }

  public ManualControls with(Approved added) {
    Predicate<Approved> sameImage = each -> each.image().equals(added.image());
    Stream<Approved> newest =
        Stream.concat(Stream.of(added), approvals.stream().filter(sameImage))
            .distinct()
            .limit(APPROVALS_PER_IMAGE);
    return new ManualControls(
        freezes, Stream.concat(newest, approvals.stream().filter(sameImage.negate())).toList());
  }

  boolean approves(ImageVersion version) {
    return approvals.stream()
        .map(Approved::version)
        .anyMatch(each -> each.digest().equals(version.digest()) || each.sameAs(version));
  }
}
