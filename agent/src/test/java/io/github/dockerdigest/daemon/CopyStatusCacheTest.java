package io.github.dockerdigest.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.copy.CopyReport;
import io.github.dockerdigest.image.Copy;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class CopyStatusCacheTest {
  private final CopyStatusCache statuses = new CopyStatusCache();
  private final Copy copy = Copy.parse("a=b");

  @Test
  void pushesDuringACopyMakeItsWorkerRunOnceMore() {
    startCopy();

    assertThat(List.of(statuses.request(copy), statuses.request(copy))).containsOnly(false);

    assertThat(statuses.next(copy.target())).contains(copy);
    assertThat(statuses.next(copy.target())).isEmpty();
    assertThat(statuses.request(copy)).isTrue();
  }

  @Test
  void aNewSourceWaitsForTheOldCopyAndDoesNotTakeItsResult() {
    startCopy();
    Copy replacement = Copy.parse("c=b");
    statuses.replace(List.of(replacement));

    assertThat(statuses.request(replacement)).isFalse();
    statuses.record(copy, CopyReport.untried(copy), Instant.EPOCH);

    assertThat(statuses.entries().get(0).resolvedAt()).isNull();
    assertThat(statuses.next(copy.target())).contains(replacement);
  }

  @Test
  void aCopyThatIsRemovedWhileItWaitsDoesNotRun() {
    statuses.replace(List.of(copy));
    statuses.request(copy);
    statuses.replace(List.of());

    assertThat(statuses.next(copy.target())).isEmpty();
  }

  private void startCopy() {
    statuses.replace(List.of(copy));
    assertThat(statuses.request(copy)).isTrue();
    assertThat(statuses.next(copy.target())).contains(copy);
  }
}
