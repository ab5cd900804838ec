package io.github.dockerdigest.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.ApiSession;
import io.github.dockerdigest.lab.Artifact;
import io.github.dockerdigest.lab.ImageStore;
import io.github.dockerdigest.lab.LabTest;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestIndex;
import io.github.dockerdigest.lab.WireRequest;
import org.junit.jupiter.api.Test;

/** What the agent makes of a Puppet resource. Each session is one Puppet run. */
class ResourceIT extends LabTest {
  @OnBothStores
  void thereIsOneChangeForEachPush() {
    TestImage first = app.push(app.image("1"));
    puppetRun("").is("change");
    puppetRun("").is("in_sync");

    TestImage second = app.push(app.image("2"));
    puppetRun("").is("change").says(start(first), start(second), "new content: 1 → 2");

    assertThat(app.requestsDuring(() -> puppetRun("").is("in_sync")))
        .containsExactly("HEAD manifests/latest");
  }

  @OnBothStores
  void aPullByHandIsOneChangeAndAMoveOfMetadataIsNone() {
    app.push(app.image("1"));
    engine.docker("pull", app.latest());
    puppetRun("").is("in_sync");

    app.push(TestIndex.of(app.image("1")).attested("a"));
    engine.docker("pull", app.latest());
    puppetRun("").is("in_sync");

    app.push(app.image("2"));
    engine.docker("pull", app.latest());
    puppetRun("").is("change");
    puppetRun("").is("in_sync");
  }

  @Test
  void planningChangesNothingAndLeavesTheChangeForTheRealRun() {
    app.push(app.image("1"));
    puppetRun("");
    app.push(app.image("2"));
    ScriptedServer proxy = proxyEngine();

    agent.api().plan(resource(",'noop':true")).is("change");

    assertThat(proxy.requests()).noneMatch(WireRequest::mutates);
    puppetRun("").is("change");
  }

  @Test
  void applyLooksAtTheEngineAgain() {
    app.push(app.image("1"));
    ApiSession api = agent.api();
    api.plan(resource("")).is("change");
    engine.docker("pull", app.latest());

    assertThat(app.engineRequestsDuring(() -> api.apply(resource("")).is("in_sync"))).isEmpty();
  }

  @OnBothStores
  void aPrefetchedPlanIsUsedUntilTheEngineChanges() {
    app.push("other", app.push(app.image("other")));
    app.push(app.image("1"));
    engine.docker("pull", app.tag("other"));
    puppetRun("").is("change");
    ScriptedServer proxy = proxyEngine();
    ApiSession api = prefetch(agent.api());
    int requests = proxy.requests().size();

    planUndisturbed(api).is("in_sync");
    assertThat(proxy.requests().stream().skip(requests))
        .allMatch(request -> request.line().startsWith("GET /events"));

    engine.docker("tag", app.tag("other"), app.latest());
    api.plan(resource("")).is("change");
    planUndisturbed(api).is("change");
  }

  @Test
  void whatAPrefetchSawDoesNotOutlastAnApply() {
    app.push("other", app.push(app.image("other")));
    app.push(app.image("1"));
    puppetRun("").is("change");
    ApiSession api = prefetch(agent.api());

    api.apply("{'image':'%s','local_tags':['%s']}", app.tag("other"), app.latest()).is("change");

    planUndisturbed(api).is("change");
  }

  @Test
  void theContainerdStoreIsNotAskedAgainAboutATagThatAContainerShowsUnmoved() {
    use(ImageStore.CONTAINERD);
    app.push("other", app.push(app.image("other")));
    app.push(app.image("1"));
    engine.docker("pull", app.tag("other"));
    engine.docker("create", app.latest());
    ScriptedServer proxy = proxyEngine();
    ApiSession api = prefetch(agent.api());

    planUndisturbed(prefetch(api)).is("in_sync");
    assertThat(proxy.requests()).filteredOn(each -> each.line().contains("/images/")).hasSize(1);

    engine.docker("tag", app.tag("other"), app.latest());
    planUndisturbed(prefetch(api)).is("change");
  }

  @OnBothStores
  void presentPullsOnceAndBindsTheCommandLineToo() {
    app.push(app.image("1"));
    puppetRun(",'ensure':'present'").is("change");
    app.push(app.image("2"));

    puppetRun(",'ensure':'present'").is("in_sync");
    agent.run("sync", "--detailed-exitcodes", app.latest()).exits(0);
    assertThat(engine.versionOf(app.latest())).isEqualTo("1");

    agent.api().ask("{'op':'prefetch','resources':[],'catalog':[]}");
    agent.run("sync", "--detailed-exitcodes", app.latest()).exits(2);
  }

  @Test
  void aPassingPuppetApplyForgetsNothingThatPuppetAgentSaid() {
    String catalog = "{'op':'prefetch','resources':[],'catalog':['%s'],'run_mode':'%s'}";
    app.push(app.image("1"));
    agent.api().ask(catalog, app.name(), "agent");
    puppetRun(",'ensure':'present'").is("change");
    app.push(app.image("2"));

    agent.api().ask(catalog, app.tag("other"), "user");
    agent.run("check", "--detailed-exitcodes", app.latest()).exits(0);

    agent.api().ask(catalog, app.tag("other"), "agent");
    agent.run("check", "--detailed-exitcodes", app.latest()).exits(2);
  }

  @Test
  void noSubscriberIsRefreshedOntoWhatSomeoneElseHasRolledBack() {
    app.push(app.image("1"));
    engine.run("web", app.latest());
    puppetRun("").is("in_sync");
    agent.env("DOCKER_DIGEST_SETTLE", "0s");
    app.push(app.image("2").exiting());
    ApiSession api = agent.api();
    api.plan(resource("")).is("change");

    agent.run("sync", "--container=web").exits(1);

    api.apply(resource("")).is("fail").says("held back", "quarantined");
    puppetRun("").is("in_sync");

    engine.docker("pull", app.latest());
    puppetRun("").is("in_sync");
    assertThat(engine.versionOf(app.latest())).isEqualTo("1");
    agent.run("unquarantine", app.latest()).succeeds();
    puppetRun("").is("change").says("pulled");
  }

  @OnBothStores
  void aDigestPutsTheLocalTagThere() {
    String ensure = ",'ensure':'" + app.push(app.image("1")).digest() + "'";
    app.push(app.image("2"));
    engine.docker("pull", app.latest());

    puppetRun(ensure).is("change");

    assertThat(engine.versionOf(app.latest())).isEqualTo("1");
    puppetRun(ensure).is("in_sync");
  }

  @OnBothStores
  void absentIsRefusedWhileAContainerUsesTheImage() {
    app.push(app.image("1"));
    puppetRun("");
    engine.docker("create", "--name=web", app.latest());
    puppetRun(",'ensure':'absent'").is("fail").says("web");
    assertThat(engine.hasImage(app.latest())).isTrue();

    engine.docker("rm", "web");
    puppetRun(",'ensure':'absent'").is("change");

    assertThat(engine.get("/images/json")).isEmpty();
    puppetRun(",'ensure':'absent'").is("in_sync");
  }

  @Test
  void aRegistryThatIsDownOnlyWarnsWhileTheImageIsThere() {
    app.push(app.image("1"));
    puppetRun("");
    app.close();
    agent.settings("timeout: 500ms\n");

    assertThat(puppetRun("").is("in_sync").warnings())
        .singleElement()
        .asString()
        .contains(app.front().host());
    puppetRun(",'on_error':'fail'").is("fail");
    engine.reset();
    puppetRun("").is("fail");
  }

  @Test
  void aNewDigestWaitsForAnOutageToEndButAWrongOneFails() {
    app.push(app.image("1"));
    puppetRun("");
    String seen = ",'ensure':'" + app.push(app.image("2")).digest() + "'";
    agent.api().plan(resource(seen)).is("change");
    String unseen = ",'ensure':'" + app.push(app.image("3")).digest() + "'";
    puppetRun(",'ensure':'" + app.image("never pushed").digest() + "'").is("fail");
    app.close();
    agent.settings("timeout: 500ms\n");

    assertThat(puppetRun(seen).is("in_sync").warnings()).hasSize(1);
    assertThat(puppetRun(unseen).is("in_sync").warnings()).hasSize(1);
    puppetRun(unseen + ",'on_error':'fail'").is("fail");
  }

  @Test
  void aBadValueFailsItsOwnResourceAlone() {
    app.push(app.image("1"));
    ApiSession api = agent.api();
    String bad = "{'image':'localhost/App'}";

    assertThat(api.ask("{'op':'prefetch','resources':[" + bad + "," + resource("") + "]}"))
        .isEmpty();

    api.plan(bad).is("fail").says("localhost/app");
    api.plan(resource(",'colour':'red'")).is("fail").says("colour");
    api.plan(resource(",'ensure':'sha256:abc'")).is("fail").says("64");
    api.plan(resource("")).is("change");
  }

  private ApiSession.Verdict puppetRun(String attributes) {
    return agent.api().converge(resource(attributes));
  }

  private ApiSession prefetch(ApiSession api) {
    assertThat(api.ask("{'op':'prefetch','resources':[" + resource("") + "]}")).isEmpty();
    return api;
  }

  private ApiSession.Verdict planUndisturbed(ApiSession api) {
    return new ApiSession.Verdict(
        api.ask("{'op':'plan','undisturbed':true,'resource':" + resource("") + "}"));
  }

  private String resource(String attributes) {
    return "{'image':'" + app.name() + "'" + attributes + "}";
  }

  private static String start(Artifact artifact) {
    return artifact.digest().substring(0, 19);
  }
}
