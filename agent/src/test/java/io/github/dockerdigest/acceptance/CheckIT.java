package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.lab.LabTest;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestRepository;
import io.github.dockerdigest.lab.WireRequest;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class CheckIT extends LabTest {
  @OnBothStores
  void anImageGoesFromMissingToCurrentToOutdated() {
    TestImage first = app.push(app.image("1.4.1"));
    assertThatImage(agent.json("check", app.name()).succeeds())
        .is("missing")
        .has("image", app.latest())
        .has("local_digest", null)
        .has("remote_digest", first.digest());

    engine.run("web", app.name());
    Ran current = agent.json("check", app.name(), "--detailed-exitcodes").exits(0);
    assertThat(current.json().path("schema").asInt()).isEqualTo(1);
    assertThatImage(current)
        .is("current", "same_digest")
        .has("platform", first.platform())
        .has("error", null)
        .hasContainers(Map.of("web", false));

    TestImage second = app.push(app.image("1.4.2"));
    assertThatImage(agent.json("check", app.name(), "--detailed-exitcodes").exits(2))
        .is("outdated", "new_content")
        .has("local_digest", first.digest())
        .has("remote_digest", second.digest());
    assertThat(agent.run("check", app.name()).succeeds().stdout())
        .contains("outdated", "new content: 1.4.1 → 1.4.2");
  }

  @OnBothStores
  void changesNothingInTheEngine() {
    app.push(app.image("1"));
    engine.run("web", app.latest());
    app.push(app.image("2"));
    ScriptedServer proxy = proxyEngine();

    assertThatImage(agent.json("check").succeeds()).is("outdated");

    assertThat(proxy.requests()).isNotEmpty().noneMatch(WireRequest::mutates);
  }

  @OnBothStores
  void costsOneHeadForEachDistinctTag() {
    app.push("stable", app.push(app.image("1")));
    engine.docker("create", "--name=one", app.name());
    engine.docker("create", "--name=two", app.latest());
    engine.docker("create", "--name=three", app.tag("stable"));

    assertThat(app.requestsDuring(() -> agent.run("check").succeeds()))
        .containsExactlyInAnyOrder("HEAD manifests/latest", "HEAD manifests/stable");
    assertThat(app.requestsDuring(() -> agent.run("check", app.name(), app.latest()).succeeds()))
        .containsExactly("HEAD manifests/latest");
  }

  @Test
  void asksAboutSeveralImagesAtOnce() {
    List<String> tags = List.of("a", "b", "c");
    tags.forEach(tag -> app.push(tag, app.image("1")));
    CountDownLatch allAsked = new CountDownLatch(tags.size());
    app.front()
        .on(
            "HEAD .*/manifests/[abc]",
            request -> {
              allAsked.countDown();
              allAsked.await();
              return app.front().forward(request);
            });

    Ran ran = agent.json("check", "--timeout=10s", app.tag("c"), app.tag("a"), app.tag("b"));

    assertThat(ran.succeeds().images())
        .extracting(image -> image.path("image").asText())
        .containsExactly(app.tag("c"), app.tag("a"), app.tag("b"));
  }

  @Test
  void oneBadImageDoesNotAffectTheOthers() {
    app.push(app.image("1"));
    TestRepository down = repository();
    down.close();
    String[] check = {"check", "No Such", app.tag("typo"), down.latest(), app.latest()};
    agent.settings("timeout: 2s\n");

    List<JsonNode> images = agent.json(check).exits(1).images();

    assertThatImage(images.get(0)).has("image", "No Such").failedWith("invalid_reference");
    assertThatImage(images.get(1)).failedWith("not_found", "typo");
    assertThatImage(images.get(2)).failedWith("unreachable", down.front().host());
    assertThatImage(images.get(3)).is("missing").has("error", null);
  }

  @Test
  void detailedExitStatusesTellChangesFromFailures() {
    app.push(app.image("1"));

    agent.run("check", "--detailed-exitcodes", app.tag("typo")).exits(4);
    agent.run("check", "--detailed-exitcodes", app.tag("typo"), app.latest()).exits(6);
    agent.run("sync", "--detailed-exitcodes", app.tag("typo"), app.latest()).exits(6);
    agent.run("sync", "--detailed-exitcodes", app.tag("typo"), app.latest()).exits(4);
    agent.run("sync", "--detailed-exitcodes", app.latest()).exits(0);
  }

  @OnBothStores
  void offlineUsesTheLastAnswerAndAsksNoRegistry() {
    app.push(app.image("1"));
    engine.docker("pull", app.latest());
    TestImage second = app.push(app.image("2"));
    assertThatImage(offline()).is("unknown");

    agent.run("check", app.latest()).succeeds();
    app.push(app.image("3"));

    assertThatImage(offline().succeeds()).is("outdated").has("remote_digest", second.digest());
  }

  @Test
  void aSilentRegistryCostsOnlyItsOwnImage() {
    app.push(app.image("1"));
    TestRepository silent = repository();
    silent.front().on(".*", ScriptedServer::stall);

    Ran ran = agent.json("check", "--timeout=1s", silent.latest(), app.latest()).exits(1);

    assertThatImage(ran.images().get(0)).failedWith("timeout", "1s");
    assertThatImage(ran.images().get(1)).is("missing").has("error", null);
  }

  @Test
  void theTableIsAlignedAndColouredOnATerminalOnly() {
    app.push("a-rather-long-tag", app.push(app.image("1")));
    String[] check = {"check", app.latest(), app.tag("a-rather-long-tag")};

    String plain = agent.run(check).succeeds().stdout();
    String coloured = agent.onTerminal().run(check).succeeds().stdout();

    assertThat(
            plain
                .lines()
                .takeWhile(row -> !row.isEmpty())
                .skip(1)
                .map(row -> row.indexOf("missing")))
        .hasSize(2)
        .containsOnly(plain.indexOf("STATUS"));
    assertThat(coloured).contains("\u001b[");
    assertThat(coloured.replaceAll("\u001b\\[[0-9;]*m", "")).isEqualTo(plain);
    assertThat(agent.env("NO_COLOR", "1").run(check).stdout()).isEqualTo(plain);
  }

  private Ran offline() {
    int before = app.front().requests().size();
    Ran ran = agent.json("check", "--offline", app.latest());
    assertThat(app.front().requests()).hasSize(before);
    return ran;
  }
}
