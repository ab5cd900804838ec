package io.github.dockerdigest.notify;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.plan.Event;
import io.github.dockerdigest.plan.Reason;
import io.github.dockerdigest.plan.Status;
import io.github.dockerdigest.reconcile.ImageDetails;
import io.github.dockerdigest.reconcile.ImageReport;
import io.github.dockerdigest.settings.Settings;
import io.github.dockerdigest.spec.Caller;
import io.github.dockerdigest.state.RecordCache;
import io.github.dockerdigest.state.State;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs and the resident agent on one state directory, with a real program as the receiver. */
class NotifierTest {
  private static final Environment ENVIRONMENT = new Environment(Map.of("PATH", "/usr/bin:/bin"));

  @TempDir Path directory;
  private Instant now = Instant.parse("2027-01-05T00:00:00Z");
  private String script = "cat >>received";
  private String moreSettings = "";

  @ParameterizedTest
  @CsvSource({
    "OUTDATED, NEW_CONTENT,    , true,  true",
    "HELD,     WINDOW,         , true,  true",
    "HELD,     QUARANTINED,    , false, false",
    "HELD,     QUARANTINED, 1.1, true,  false",
    "CURRENT,  SAME_DIGEST,    , false, false",
    "CURRENT,  SAME_DIGEST, 1.1, true,  false",
    "MISSING,  ,               , false, false"
  })
  void whatWaits(Status status, Reason reason, String newerTag, boolean sent, boolean hasDigest) {
    Optional<Notice> notice = Notice.available(report(status, reason, "a", newerTag));

    assertThat(notice.isPresent()).isEqualTo(sent);
    assertThat(notice.filter(each -> each.fields().hasNonNull("digest")).isPresent())
        .isEqualTo(hasDigest);
  }

  @Test
  void eachDigestAndTagIsAvailableOnce() throws IOException {
    run(report(Status.HELD, Reason.MIN_AGE, "a", null));
    run(report(Status.OUTDATED, Reason.NEW_CONTENT, "a", null));
    run(report(Status.HELD, Reason.MIN_AGE, "b", "1.1"));
    run(report(Status.CURRENT, Reason.SAME_DIGEST, "b", "1.1"));
    run(report(Status.CURRENT, Reason.SAME_DIGEST, "b", "1.2"));

    assertThat(received("newer_tag")).containsExactly("null", "1.1", "1.2");
  }

  @Test
  void theResidentAgentSendsOnlyWhatARunDoesNot() throws IOException {
    ResidentNotifier resident = new ResidentNotifier(this::notifier);
    RunSummary run = begin();
    List<Event> events = List.of(add(Event.Action.PULLED), add(Event.Action.UPDATED));
    assertThat(resident.announceHistory(events)).isFalse();
    run.send(reports -> {});
    assertThat(resident.announceHistory(List.of())).isTrue();

    RunSummary killed = begin();
    resident.announceHistory(List.of(add(Event.Action.ROLLED_BACK)));
    killed.close();
    resident.announceHistory(List.of());
    resident.flush(Deadline.after(Lab.PATIENCE));

    assertThat(received("event")).containsExactly("summary", "rolled_back");
  }

  @Test
  void theNextRunSendsTheRecentEventsOfAKilledOneOnce() throws IOException {
    add(Event.Action.PULLED);
    now = now.plusSeconds(1);
    run();
    run();
    assertThat(received("event")).as("from before there was a receiver").isEmpty();

    add(Event.Action.UPDATED);
    now = now.plus(Duration.ofHours(25));
    RunSummary killed = begin();
    add(Event.Action.ROLLED_BACK);
    killed.close();
    run();
    run();

    assertThat(received("event")).containsExactly("rolled_back");
  }

  @Test
  void aRunLeavesTheEventsOfAnotherOpenRun() throws IOException {
    RunSummary other = begin();
    RunSummary quiet = begin();
    add(Event.Action.UPDATED);

    quiet.send(reports -> {});
    assertThat(received("event")).isEmpty();
    other.send(reports -> {});
    assertThat(received("event")).containsExactly("updated");
  }

  @ParameterizedTest
  @CsvSource({
    "'', updated",
    "'notify-events: [unquarantined, failed]', unquarantined",
    "'notify-events: updated,unquarantined', summary",
    "'notify-events: none', ''"
  })
  void eventsAreChosen(String setting, String sent) throws IOException {
    moreSettings = setting;
    RunSummary run = begin();
    add(Event.Action.UPDATED);
    add(Event.Action.UNQUARANTINED);
    run.send(reports -> {});

    assertThat(String.join(" ", received("event"))).isEqualTo(sent);
  }

  @Test
  void anUnknownEventIsAnError() {
    moreSettings = "notify-events: [rolledback]";

    assertThatThrownBy(this::notifier).hasMessageContainingAll("notify-events", "rolled_back");
  }

  @Test
  void laterRunsTryAgainWithinTheLimits() throws IOException {
    script = "cat >>received; exit 1";
    run(report(Status.HELD, Reason.WINDOW, "a", "attempts"));
    IntStream.range(0, 22).forEach(attempt -> run());
    assertThat(received("newer_tag")).hasSize(20);

    script = "exit 1";
    run(report(Status.HELD, Reason.WINDOW, "a", "old"));
    now = now.plus(Duration.ofHours(2));
    run(report(Status.HELD, Reason.WINDOW, "a", "recent"));
    now = now.plus(Duration.ofHours(23));
    script = "cat >received";
    run();
    assertThat(received("newer_tag")).containsExactly("recent");
    assertThat(state().outbox().read().messages()).isEmpty();
  }

  @Test
  void eventsAreSentEvenIfTheOutboxCannotBeUsed() throws IOException {
    state().outbox().update(stored -> stored.withAnnounced(List.of("any")));
    Files.writeString(directory.resolve("state/notifications.json"), "{\"version\":99}");

    new ResidentNotifier(this::notifier).announceHistory(List.of(add(Event.Action.FAILED)));

    Lab.await("the notification").until(() -> received("event").equals(List.of("failed")));
  }

  private RunSummary begin() {
    RunSummary run = new RunSummary(this::notifier, Caller.COMMAND);
    run.begin();
    return run;
  }

  private void run(ImageReport... reports) {
    try (RunSummary run = begin()) {
      run.send(List.of(reports)::forEach);
    }
  }

  private Event add(Event.Action action) {
    Event event =
        new Event(now, Reference.parse("web:1.0"), action, null, null, "why", List.of(), "command");
    state().history().add(event);
    return event;
  }

  private List<String> received(String field) throws IOException {
    Path file = directory.resolve("received");
    return Files.notExists(file)
        ? List.of()
        : Files.readAllLines(file).stream()
            .map(line -> Lab.parse(line).path(field).asText())
            .toList();
  }

  private State state() {
    return new State(
        directory.resolve("state"), Clock.fixed(now, ZoneOffset.UTC), new RecordCache());
  }

  private Notifier notifier() {
    String yaml =
        "notify-command: [sh, -c, 'cd %s; %s']\n%s".formatted(directory, script, moreSettings);
    Settings settings =
        Settings.load(Map.of(), Lab.write(directory.resolve("config.yaml"), yaml), ENVIRONMENT);
    return new Notifier(
        settings,
        state(),
        () -> {
          throw new AssertionError("there is no notify-url");
        },
        ENVIRONMENT);
  }

  private static ImageReport report(Status status, Reason reason, String content, String newerTag) {
    return new ImageReport(
        "docker.io/library/web:1.0",
        status,
        reason,
        "detail",
        null,
        null,
        Digest.of(content),
        null,
        new ImageDetails(null, newerTag, "", null, null),
        List.of(),
        List.of(),
        List.of(),
        false,
        null,
        List.of());
  }
}
