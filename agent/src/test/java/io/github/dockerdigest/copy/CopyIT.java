package io.github.dockerdigest.copy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.lab.ApiSession;
import io.github.dockerdigest.lab.Child;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestIndex;
import io.github.dockerdigest.lab.WireRequest;
import io.github.dockerdigest.lab.WireResponse;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import okhttp3.HttpUrl;
import org.junit.jupiter.api.Test;

class CopyIT extends CopyLabTest {
  private final TestImage image = app.image("1");
  private final TestIndex index = TestIndex.of(image, image.foreign()).attested("build 1");

  @Test
  void craneAndDockerAcceptTheCopyAndEachLoginStaysOnItsSide() {
    source.content.push(index);

    JsonNode report = copy().exits(2).image();

    assertThat(Stream.of(source.openTag("latest"), target.openTag("success")))
        .map(name -> Child.run("crane", "digest", name).succeeds().stdout().strip())
        .containsOnly(index.digest());
    Child.run(
            "crane",
            "validate",
            "--remote",
            target.openTag("success"),
            "--platform",
            image.platform())
        .succeeds();
    engine.docker("pull", target.openTag("success"));
    assertThat(engine.versionOf(target.openTag("success"))).isEqualTo("1");
    target.assertWhole("success", index);
    assertThat(report.path("status").asText()).isEqualTo("current");
    assertThat(report.path("target_digest").asText()).isEqualTo(index.digest());
    for (Side side : List.of(source, target)) {
      assertThat(
              side.front.requests().stream()
                  .map(request -> request.headers().get("authorization"))
                  .filter(Objects::nonNull))
          .containsOnly("Basic " + side.site.login().encoded());
    }
    assertThat(source.front.requests()).noneMatch(WireRequest::mutates);
    assertThat(target.front.requests())
        .filteredOn(WireRequest::mutates)
        .last()
        .asString()
        .endsWith("/manifests/success");
  }

  @Test
  void anUnchangedCopyFetchesNoManifestFromTheSourceAndNeedsNoEngineOrState() {
    source.content.push(index);
    agent.env("DOCKER_HOST", "unix://" + agent.home().resolve("no-engine.sock"));
    copy().exits(2);
    String tag = "HEAD manifests/" + Note.tagOf(index);
    List<String> atSource =
        List.of(
            "HEAD manifests/latest",
            tag,
            tag + ".sig",
            tag + ".att",
            tag + ".sbom",
            "GET referrers/" + index.digest(),
            "GET tags/list?n=1000");

    assertThat(requestsDuring(target, () -> copy().exits(0)))
        .containsExactly("HEAD manifests/success");
    agent.env("DOCKER_DIGEST_STATE_DIR", agent.home().resolve("another-host").toString());
    assertThat(requestsDuring(source, () -> copy().exits(0)))
        .containsExactlyInAnyOrderElementsOf(atSource);
  }

  @Test
  void aNewVersionSendsOnlyItsNewBlobsAndAnOverwrittenTargetIsRestored() {
    source.content.push(image.withDockerMediaTypes());
    copy().exits(2);
    TestImage next = source.content.push(app.image("2").withDockerMediaTypes());

    assertThat(target.uploadsDuring(() -> copy().exits(2)))
        .containsExactlyInAnyOrder(next.config().digest(), next.topLayer().digest());

    target.content.push("success", app.image("stray"));
    assertThat(target.uploadsDuring(() -> copy().exits(2))).isEmpty();
    target.assertWhole("success", next);
  }

  @Test
  void blobsArriveWholeWhateverTheirSizeAndTheCopyIsInTheHistory() {
    Note sizes =
        source.content.push(
            Note.of(
                IntStream.of(0, 1, (32 << 10) - 1, 32 << 10, (32 << 10) + 1, 1 << 20)
                    .mapToObj("x"::repeat)
                    .toArray(String[]::new)));

    copy().exits(2);

    target.assertWhole("success", sizes);
    JsonNode event = agent.json("history").succeeds().json().path("events").path(0);
    assertThat(Stream.of("action", "image", "to").map(field -> event.path(field).asText()))
        .containsExactly("copied", target.tag("success"), sizes.digest());
  }

  @Test
  void onePlatformIsCopiedAloneAndLaterRunsFetchNoManifest() {
    source.content.push(index);
    String platform = image.foreign().platform();

    copy("--platform", platform).exits(2);

    target.assertWhole("success", image.foreign());
    assertThat(target.has(image.config())).isFalse();
    assertThat(requestsDuring(source, () -> copy("--platform", platform).exits(0)))
        .hasSize(6)
        .noneMatch(request -> request.matches("GET (manifests|blobs)/.*"));
    source.content.push(index.attested("build 2"));
    copy("--platform", platform).exits(0);
    assertFails(copy("--platform", "linux/s390x"), "no_platform", "linux/s390x", platform);
  }

  @Test
  void aDryRunCountsWhatIsMissingAndWritesNothing() {
    source.content.push(image);
    target.content.push("success", app.image("0"));

    JsonNode report = copy("--dry-run").exits(2).image();

    assertThat(report.path("status").asText()).isEqualTo("outdated");
    assertThat(report.path("blobs"))
        .isEqualTo(
            Lab.json(
                "{'sent':2,'bytes_sent':%d,'mounted':0,'present':1}",
                image.config().bytes().length + image.topLayer().bytes().length));
    assertThat(target.front.requests()).noneMatch(WireRequest::mutates);
  }

  @Test
  void withinOneRegistryBlobsAreMountedOrElseUploaded() {
    source.content.push(image);
    String mounted = source.front.host() + "/" + Lab.unique("team/mounted");

    assertThat(
            source.uploadsDuring(() -> agent.run("copy", source.tag("latest"), mounted).succeeds()))
        .isEmpty();

    source.front.on("POST .*mount=.*", request -> WireResponse.of(403));
    assertThat(
            source.uploadsDuring(
                () -> agent.run("copy", source.tag("latest"), mounted + "x").succeeds()))
        .hasSize(3);

    source.front.on(
        "POST .*mount=.*",
        request ->
            source.front.forward(request.withTarget(request.target().replaceFirst("\\?.*", ""))));
    assertThat(
            source.uploadsDuring(
                () -> agent.run("copy", source.tag("latest"), mounted + "y").succeeds()))
        .hasSize(3);
  }

  @Test
  void eachSideRequestsItsOwnScopeAndAMountRequestsBoth() {
    app.push(image);
    ScriptedServer tokens =
        closeLater(
            ScriptedServer.onLoopback(request -> WireResponse.json(200, Map.of("token", "t"))));
    app.front()
        .on(
            request -> !request.headers().containsKey("authorization"),
            request ->
                WireResponse.of(401)
                    .withHeader(
                        "www-authenticate", "Bearer realm=\"http://" + tokens.host() + "/\""));

    agent.run("copy", app.latest(), app.name() + "/b").succeeds();

    String pull = "repository:" + app.path() + ":pull";
    String push = "repository:" + app.path() + "/b:pull,push";
    assertThat(tokens.requests())
        .map(request -> HttpUrl.get("http://lab" + request.target()).queryParameterValues("scope"))
        .containsExactlyInAnyOrder(List.of(pull), List.of(push), List.of(push, pull));
  }

  @Test
  void withoutArgumentsItMakesTheCopiesOfTheSettingsAndOneFailureStopsNoOther() {
    source.content.push(index);
    agent.settings(
        """
        copies:
          - {source: '%s', target: '%s'}
          - {source: '%s', target: '%s', platform: %s}
        """
            .formatted(
                source.tag("nope"),
                target.tag("a"),
                source.tag("latest"),
                target.tag("b"),
                image.platform()));

    Ran ran = agent.onTerminal().run("copy", "--detailed-exitcodes").exits(6);

    assertThat(ran.stdout())
        .startsWith(target.tag("b") + ": copied " + image.digest())
        .hasLineCount(1);
    assertThat(ran.stderr()).contains("copying to ", "[####################]", source.tag("nope"));
    target.assertWhole("b", image);
  }

  @Test
  void aLoginErrorNamesTheRegistryAndTheMissingPermission() {
    source.content.push(image);
    agent.login(source.front.host(), "reader", "source-secret");
    assertFails(copy(), "unauthorized", "to push run `docker login " + target.front.host());

    agent.login(target.front.host(), "writer", "target-secret");
    assertFails(copy(), "unauthorized", "docker login " + source.front.host());
  }

  @Test
  void aMissingSourceIsOnlyAWarningInPuppetIfTheTargetHasAnImage() {
    ApiSession api = agent.api();
    String request = "{'op':'plan_copy','copy':{'source':'%s','target':'%s','on_error':'%s'}}";
    Function<String, JsonNode> plan =
        onError -> api.ask(request, source.tag("nope"), target.tag("success"), onError);
    assertThat(plan.apply("warn").path("verdict").asText()).isEqualTo("fail");

    target.content.push("success", image);

    assertThat(new ApiSession.Verdict(plan.apply("warn")).is("in_sync").warnings())
        .singleElement()
        .asString()
        .contains(source.tag("nope"));
    assertThat(plan.apply("fail").path("verdict").asText()).isEqualTo("fail");
  }
}
