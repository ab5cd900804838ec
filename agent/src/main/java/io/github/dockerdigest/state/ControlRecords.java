package io.github.dockerdigest.state;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Freeze;
import io.github.dockerdigest.plan.ManualControls;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Stores the freezes (periods without updates) and the approvals of updates that operators have set
 * by command on this host.
 */
public final class ControlRecords {
  static final String FILE = "controls.json";

  record StoredFreeze(@Nullable Reference image, Instant until, String reason, String user) {}

  record StoredApproval(Reference image, StoredVersion version) {}

  record Stored(List<StoredFreeze> freezes, List<StoredApproval> approvals) {
    static Stored of(ManualControls controls) {
      return new Stored(
          controls.freezes().stream()
              .map(
                  each ->
                      new StoredFreeze(
                          each.image(), each.until(), each.reason(), requireNonNull(each.user())))
              .toList(),
          controls.approvals().stream()
              .map(each -> new StoredApproval(each.image(), StoredVersion.of(each.version())))
              .toList());
    }

    ManualControls toControls() {
      return new ManualControls(
          freezes.stream()
              .map(
                  each ->
                      new Freeze(
                          each.image(),
                          requireNonNull(each.until()),
                          requireNonNull(each.reason()),
                          requireNonNull(each.user())))
              .toList(),
          approvals.stream()
              .map(
                  each ->
                      new ManualControls.Approved(
                          requireNonNull(each.image()), each.version().toVersion()))
              .toList());
    }
  }

  private final StateFiles files;
  private final Clock clock;

  ControlRecords(StateFiles files, Clock clock) {
    this.files = files;
    this.clock = clock;
  }

  /**
   * Without the freezes that have ended. Throws if the file is damaged, as it may hold a freeze.
   */
  public ManualControls get() {
    return files
        .read(FILE, StateFiles.Parser.of(Stored.class, Stored::toControls))
        .orElse(ManualControls.NONE)
        .activeAt(clock.instant());
  }

  public void update(UnaryOperator<ManualControls> change) {
    files.exclusively(() -> files.write(FILE, Stored.of(change.apply(get()))));
  }
}
