package io.github.dockerdigest.resolve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.image.Repository;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class RecentTagsTest {
  private static final Repository APP = new Repository("registry.example", "app");

  private Instant now = Instant.parse("2026-01-01T00:00:00Z");
  private final RecentTags recent = RecentTags.forAnHour(() -> now);

  @Test
  void keepsAListForAnHourOrUntilItsRepositoryIsNamed() {
    list("1");
    now = now.plusSeconds(3599);
    recent.expire(new Repository("registry.example", "other"));
    assertThat(list("2")).containsExactly("1");
    now = now.plusSeconds(1);
    assertThat(list("3")).containsExactly("3");
    recent.expire(APP);
    assertThat(list("4")).containsExactly("4");
  }

  @Test
  void asksAgainAfterAnOutageButNotAfterAListThatWasTooLong() {
    fail(ErrorCode.UNREACHABLE);
    fail(ErrorCode.LIMIT_EXCEEDED);
    assertThatThrownBy(() -> list("1")).hasMessage("limit_exceeded");
  }

  private List<String> list(String tag) {
    return recent.get(APP, Optional.empty(), () -> List.of(tag));
  }

  private void fail(ErrorCode code) {
    assertThatThrownBy(
            () ->
                recent.get(
                    APP,
                    Optional.empty(),
                    () -> {
                      throw new AgentException(code, code.toString());
                    }))
        .hasMessage(code.toString());
  }
}
