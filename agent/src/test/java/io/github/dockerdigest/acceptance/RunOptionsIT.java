package io.github.dockerdigest.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.ScriptedServer;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** All that the user set on a container is kept. */
class RunOptionsIT extends RestartTest {
  private static final String OPTIONS =
      """
      --add-host=db:192.0.2.1 --cap-add=NET_ADMIN --cap-add=cap_sys_time --cap-drop=MKNOD
      --cgroupns=private --cpu-shares=512 --cpus=0.5 --cpuset-cpus=0 --device=/dev/null:/dev/sink:rw
      --dns=192.0.2.53 --dns-option=ndots:2 --dns-search=example.test --domainname=example.test
      --env=GREETING=héllo=world --env=EMPTY= --expose=9000-9002 --group-add=77
      --health-cmd=true --health-interval=200ms --health-retries=5 --health-start-period=1s
      --health-timeout=5s --hostname=www --init --interactive --ip=172.30.3.9 --ipc=shareable
      --label=team=ops --log-driver=json-file --log-opt=max-size=1m
      --memory=64m --memory-reservation=32m --mount=type=tmpfs,target=/cache,tmpfs-size=1m
      --mount=type=volume,source=certs,target=/certs,readonly --network=front --network-alias=site
      --oom-score-adj=500 --pids-limit=100 --publish=127.0.0.1:18080:80 --publish=127.0.0.1:15353:53/udp
      --read-only --restart=on-failure:3 --security-opt=no-new-privileges --shm-size=8m
      --stop-signal=SIGUSR1 --stop-timeout=2 --sysctl=net.core.somaxconn=99 --tmpfs=/run:size=1m --tty
      --ulimit=nofile=512:1024 --user=1000:1000 --volume=/anonymous --volume=data:/data --workdir=/tmp
      """;

  @OnBothStores
  void inspectDiffersOnlyInWhatTheManualLists() throws IOException {
    app.push(app.image("1"));
    engine.docker("network", "create", "--subnet=172.30.3.0/24", "front");
    engine.run("web", app.latest(), OPTIONS.strip().split("\\s+"));
    Lab.await("web is healthy")
        .until(() -> engine.container("web").at("/State/Health/Status").asText().equals("healthy"));
    Map<String, String> before = inspect();
    app.push(app.image("1").withFile("version", "2"));

    update().exits(2);

    assertOnlyWebRuns("2");
    Map<String, String> after = inspect();
    Pattern allowed = allowedDifferences();
    Stream.of(before, after)
        .forEach(fields -> fields.keySet().removeIf(allowed.asMatchPredicate()));
    assertThat(before).containsKeys("Config.Env.0", "HostConfig.Memory", "Mounts./anonymous.Name");
    assertThat(after).containsExactlyInAnyOrderEntriesOf(before);
  }

  @OnBothStores
  void fieldsThatTheAgentHasNeverHeardOfAreSentBack() {
    runFirstVersion();
    app.push(app.image("2"));
    JsonNode invented = Lab.json("{'Large':9007199254740993,'Empty':[],'Null':null}");
    ScriptedServer proxy = proxyEngine();
    proxy.on(
        "GET /containers/[^/]+/json.*",
        request ->
            engine
                .send(request)
                .withJson(
                    inspect -> {
                      inspect.withObject("/Config").set("Invented", invented);
                      inspect.withObject("/HostConfig").set("Invented", invented);
                    }));

    update().exits(2);

    assertThat(proxy.requests())
        .filteredOn(request -> request.line().matches("POST /containers/create.*-next-.*"))
        .singleElement()
        .extracting(
            create -> create.json().path("Invented"),
            create -> create.json().at("/HostConfig/Invented"))
        .containsOnly(invented);
  }

  /** Every value of the container's inspect, by its dotted path. */
  private Map<String, String> inspect() {
    ObjectNode inspect = (ObjectNode) engine.container("web");
    // The engine lists mounts in no fixed order.
    List<JsonNode> mounts = Json.elements(inspect.path("Mounts"));
    ObjectNode byDestination = inspect.putObject("Mounts");
    mounts.forEach(mount -> byDestination.set(mount.path("Destination").asText(), mount));
    Map<String, String> fields = new TreeMap<>();
    inspect.properties().forEach(field -> flatten(field.getKey(), field.getValue(), fields));
    return fields;
  }

  private static void flatten(String path, JsonNode node, Map<String, String> fields) {
    if (node.isEmpty()) {
      fields.put(path, node.toString());
    } else if (node.isArray()) {
      IntStream.range(0, node.size()).forEach(at -> flatten(path + "." + at, node.get(at), fields));
    } else {
      node.properties()
          .forEach(field -> flatten(path + "." + field.getKey(), field.getValue(), fields));
    }
  }

  /** The fields in the first column of the manual's table, and all beneath them. */
  private static Pattern allowedDifferences() throws IOException {
    String fields =
        Files.readAllLines(Lab.file("docs/workloads.md")).stream()
            .dropWhile(line -> !line.startsWith("| Field"))
            .takeWhile(line -> line.startsWith("|"))
            .flatMap(row -> Pattern.compile("`(.+?)`").matcher(row.split("\\|")[1]).results())
            .map(field -> field.group(1).replace(".", "\\.").replace("*", "[^.]+"))
            .collect(Collectors.joining("|"));
    return Pattern.compile("(" + fields + ")(\\..*)?");
  }
}
