package io.github.dockerdigest.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.copy.CopyReport;
import io.github.dockerdigest.image.Copy;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class CopyBoardTest {
  private final CopyStatusCache board = new CopyStatusCache();
  private final Copy copy = Copy.parse("a=b");

  @Test
  void pushesDuringACopyGiveItsOwnWorkerOneMoreRun() {
    begin();

    assertThat(List.of(board.request(copy), board.request(copy))).containsOnly(false);

    assertThat(board.next(copy.target())).contains(copy);
    assertThat(board.next(copy.target())).isEmpty();
    assertThat(board.request(copy)).isTrue();
  }

  @Test
  void aNewSourceWaitsForTheOldCopyAndDoesNotTakeItsResult() {
    begin();
    Copy replacement = Copy.parse("c=b");
    board.follow(List.of(replacement));

    assertThat(board.request(replacement)).isFalse();
    board.record(copy, CopyReport.untried(copy), Instant.EPOCH);

    assertThat(board.entries().get(0).resolvedAt()).isNull();
    assertThat(board.next(copy.target())).contains(replacement);
  }

  @Test
  void aCopyThatIsDroppedWhileItWaitsIsNotMade() {
    board.follow(List.of(copy));
    board.request(copy);
    board.follow(List.of());

    assertThat(board.next(copy.target())).isEmpty();
  }

  private void begin() {
    board.follow(List.of(copy));
    assertThat(board.request(copy)).isTrue();
    assertThat(board.next(copy.target())).contains(copy);
  }
}
