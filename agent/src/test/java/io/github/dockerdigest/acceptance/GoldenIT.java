package io.github.dockerdigest.acceptance;
import io.github.dockerdigest.lab.*;
import org.junit.jupiter.api.Test;
class GoldenIT extends RestartTest {
  @Test void make() throws Exception {
    runFirstVersion("--volume=/data");
    String r = "{'image':'%s','containers':['web'],'soak':'1h','window':'Mon-Sun 00:00-24:00 UTC','min_age':'0s','health_timeout':'5s','local_tags':['web:current'],'between_runs':true}";
    ApiSession api = agent.api();
    api.ask("{'op':'prefetch','resources':[],'catalog':['%s'],'run_mode':'agent'}", app.latest());
    api.converge(r, app.latest());
    app.push(TestIndex.of(app.image("2")));
    api.converge(r, app.latest());
    app.push(exiting("3"));
    update("--settle=1s");
    TestRepository busy = repository();
    busy.front().on(".*", q -> WireResponse.of(429).withHeader("retry-after", "600"));
    agent.run("check", busy.latest());
    app.push(app.image("4"));
    api.ask("{'op':'resolve','images':['%s']}", app.latest());
    agent.run("check");
    ScriptedServer proxy = proxyEngine();
    agent.killedAt(proxy, q -> q.line().matches(START), true, updateCommand());
    Child.run("cp", "-r", agent.stateDirectory().toString(), Lab.file("agent/src/test/resources/state-v1").toString()).succeeds();
  }
}
