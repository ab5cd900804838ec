package io.github.dockerdigest.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.Child;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestRepository;
import io.github.dockerdigest.lab.WireResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class NotificationsIT extends DaemonTest {
  @Test
  void commandsAndPuppetNotifyWithoutAResidentAgent() throws IOException {
    receive();
    deploy();
    agent.run("sync", "--restart").succeeds();
    TestImage second = app.push(app.image("2"));
    String resource = "{'image':'" + app.latest() + "','containers':['web']%s}";

    agent.run("sync", "--restart", "--dry-run").succeeds();
    agent.run("plan").succeeds();
    puppet(resource.formatted(",'noop':true"), "plan");
    assertThat(notifications).isEmpty();

    puppet(resource.formatted(",'min_age':'1h'"), "plan");
    agent.run("check").succeeds();
    awaitNotifications("available");
    assertThat(notifications.get(0).path("digest").asText()).isEqualTo(second.digest());
    assertThat(notifications.get(0).path("reason").asText()).isEqualTo("min_age");

    puppet(resource.formatted(""), "apply");
    agent.run("rollback", app.latest()).succeeds();
    agent.run("check").succeeds();
    awaitNotifications("available", "updated", "rolled_back");
    assertThat(notifications.get(1).path("by").asText()).isEqualTo("puppet");

    agent.run("copy", app.latest(), app.tag("copy")).succeeds();
    awaitNotifications("available", "updated", "rolled_back", "copied");
  }

  @Test
  void besideTheResidentAgentARunSendsOneSummaryAndANewerTagIsSentOnce() throws IOException {
    TestRepository other = repository();
    deploy();
    other.push("1.0", other.image("1.0"));
    other.push("1.1", other.image("1.1"));
    engine.run("db", other.tag("1.0"));
    serve("images: {'%s': {track: minor}}".formatted(other.tag("1.0")));
    awaitNotifications("available");
    assertThat(notifications.get(0).path("newer_tag").asText()).isEqualTo("1.1");
    agent.run("check").succeeds();

    app.push(app.image("2"));
    agent.run("sync", "--restart").succeeds();

    Lab.await("the log").until(() -> daemon.stderr().split("info: updated ", -1).length == 3);
    daemon.stop().succeeds();
    // The resident agent may notice the new digest before `sync` has begun its update.
    assertThat(notifications.stream().filter(body -> !body.has("digest")))
        .singleElement()
        .satisfies(
            summary ->
                assertThat(summary.findValuesAsText("event"))
                    .containsExactly("summary", "updated", "updated"));
    assertThat(notifications).filteredOn(body -> body.hasNonNull("newer_tag")).hasSize(1);
  }

  @Test
  void hangingReceiversFailNothingAndApprisesRecipeGetsTheNotificationLater() throws IOException {
    ScriptedServer chat = receive();
    chat.on(request -> true, ScriptedServer::stall);
    agent.settings("notify-command: [sh, -c, 'sleep 600', " + SECRET + "]");
    deploy();
    app.push(app.image("2"));

    assertThat(agent.run("sync", "--debug").succeeds().stderr())
        .contains("will try again; check notify-url", "will try again; check notify-command")
        .doesNotContain(SECRET);
    assertThat(agent.storedState().toString()).doesNotContain(SECRET);

    chat.clearScript();
    ScriptedServer service = closeLater(ScriptedServer.onLoopback(request -> WireResponse.of(200)));
    Path urls = Lab.write(agent.home().resolve("apprise.conf"), "json://" + service.host() + "/\n");
    String recipe = Files.readString(Lab.file("docs/notifications.md")).split("```(yaml)?", -1)[1];
    agent.settings(recipe.replace("/etc/apprise.conf", urls.toString()));
    agent.env("PATH", System.getenv("PATH") + ":" + Lab.part("apprise/bin"));
    // On a busy host, Python may need more time than a run allows.
    Lab.await("Apprise")
        .until(() -> !agent.run("sync").succeeds().stderr().contains("could not deliver"));

    awaitNotifications("pulled");
    assertThat(service.requests().get(0).json().path("message").asText())
        .contains("pulled " + app.latest(), "1 → 2");
  }

  private void puppet(String resource, String operation) throws IOException {
    Child api = agent.start("api");
    try (OutputStream requests = api.process().getOutputStream()) {
      String lines =
          Lab.json("{'op':'prefetch','resources':[" + resource + "]}")
              + "\n"
              + Lab.json("{'op':'%s','resource':" + resource + "}", operation)
              + "\n";
      requests.write(lines.getBytes(UTF_8));
    }
    assertThat(api.finish().succeeds().stdout()).contains("verdict").doesNotContain("\"fail\"");
  }
}
