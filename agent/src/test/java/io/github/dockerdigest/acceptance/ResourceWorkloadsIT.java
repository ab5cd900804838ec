package io.github.dockerdigest.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.ApiSession;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Which containers a Puppet resource restarts. Plain containers with Compose's names in their
 * labels stand in for its projects; spec/acceptance/docker_compose_spec.rb has real ones.
 */
class ResourceWorkloadsIT extends RestartTest {
  private static final String SHOP = ",'docker_composes':['shop']";

  @Test
  void aComposeServiceIsNamedByItsNameAndANameThatMatchesNothingWarns() {
    app.push(app.image("1"));
    List.of("db", "cache").forEach(service -> replica("shop", service));
    replica("blog", "cache");
    app.push(app.image("2"));

    ApiSession.Verdict verdict =
        puppetRun(
            ",'containers':['db','cache','shop-db1','wbe','web','nothing'],'docker_runs':['web']");

    assertThat(verdict.is("change").warnings())
        .containsExactly(
            "skipping cache: it is a service of the Compose projects blog and shop; name the"
                + " containers instead",
            "skipping shop-db1: no container has that name; did you mean \"shop-db-1\"?",
            "skipping wbe: no container has that name; did you mean \"web\"?",
            "skipping nothing: no container has that name; correct or remove it");
    assertThat(Stream.of("shop-db-1", "shop-cache-1", "blog-cache-1").map(engine::versionServedBy))
        .containsExactly("2", "1", "1");
  }

  @Test
  void dockerComposeIsNeverLeftATagThatItsContainerDoesNotRun() {
    agent.env("DOCKER_DIGEST_SETTLE", "1s");
    app.push(app.image("1"));
    replica("shop", "db");
    app.push(exiting("2"));

    assertThat(puppetRun(SHOP + ",'containers':[]").is("in_sync").warnings())
        .singleElement()
        .asString()
        .contains("Docker_compose[shop] would restart shop-db-1");
    update().exits(0);

    engine.docker("pause", "shop-db-1");
    assertThat(puppetRun(SHOP).is("in_sync").warnings().toString()).contains("waits", "paused");
    assertThat(engine.versionOf(app.latest())).isEqualTo("1");

    engine.docker("unpause", "shop-db-1");
    puppetRun(SHOP).is("fail").says("rolled back");
    puppetRun(SHOP).is("in_sync");

    engine.docker("pull", app.latest());
    assertThat(puppetRun(SHOP).is("in_sync").warnings().toString())
        .contains("someone had put quarantined content");
    assertThat(engine.versionOf(app.latest())).isEqualTo("1");
    app.push(app.image("3"));
    engine.docker("pull", app.latest());
    puppetRun(SHOP + ",'containers':[]").is("fail").says("Docker_compose[shop] is skipped");
    assertThat(engine.versionServedBy("shop-db-1")).isEqualTo("1");
  }

  private ApiSession.Verdict puppetRun(String attributes) {
    return agent.api().converge("{'image':'" + app.latest() + "'" + attributes + "}");
  }

  private void replica(String project, String service) {
    run(
        project + "-" + service + "-1",
        "--label=com.docker.compose.project=" + project,
        "--label=com.docker.compose.service=" + service);
  }
}
