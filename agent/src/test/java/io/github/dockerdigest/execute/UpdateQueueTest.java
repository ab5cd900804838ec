package io.github.dockerdigest.execute;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Event;
import io.github.dockerdigest.plan.Update;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.spec.UpdatePolicy;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class UpdateQueueTest {
  @Test
  @Timeout(60)
  void aRollbackDoesNotWaitForAnUnrelatedUpdateThatRunsAlone() {
    UpdateQueue queue = new UpdateQueue();
    try (UpdateQueue.Slot migration = queue.enter(update("db", Event.Action.UPDATED), true, 1);
        UpdateQueue.Slot rollback =
            queue.enter(update("web", Event.Action.ROLLED_BACK), false, 1)) {
      assertThat(List.of(migration.ranAlone(), rollback.ranAlone())).containsOnly(false);
    }
  }

  private static Update update(String name, Event.Action action) {
    Reference image = Reference.parse(name);
    Event event = new Event(Instant.EPOCH, image, action, null, null, "", List.of(name), "command");
    return Update.of(
        List.of(
            new Update.ImageChange(
                event, List.of(), List.of(), List.of(), UpdatePolicy.EMPTY, null)),
        List.of(new Workload(Workload.Kind.CONTAINER, name, image, true, Json.object())),
        UpdatePolicy.EMPTY);
  }
}
