package io.github.dockerdigest.registry;

import static io.github.dockerdigest.registry.ScriptedRegistry.DIGEST;
import static io.github.dockerdigest.registry.ScriptedRegistry.MANIFEST;
import static io.github.dockerdigest.registry.ScriptedRegistry.json;
import static io.github.dockerdigest.registry.ScriptedRegistry.manifest;
import static io.github.dockerdigest.registry.ScriptedRegistry.status;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.image.MediaTypes;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManifestsTest extends RegistryFixture {
  @Test
  void aTagCostsOneHead() {
    assertResolves(app());
    registry.requests().clear();

    assertThat(head(app())).isEqualTo(new Head(DIGEST, Optional.empty(), registry.host()));
    assertThat(registry.lines()).containsExactly("HEAD 127.0.0.1/v2/team/app/manifests/latest");
  }

  @Test
  void everyManifestRequestOffersAllFourTypesAlsoAfterA401() {
    registry.on("HEAD .*", request -> status(200)).demand(BASIC, "Basic");
    credentials = LOGIN;

    assertResolves(app());
    open(app()).manifest(DIGEST, deadline());
    open(app()).hasManifest(DIGEST, deadline());

    assertThat(registry.requests())
        .filteredOn(request -> request.getTarget().contains("/manifests/"))
        .hasSize(5)
        .allSatisfy(
            request ->
                assertThat(request.getHeaders().get("Accept")).contains(MediaTypes.MANIFESTS));
  }

  @ParameterizedTest
  @CsvSource({"200, true", "200, false", "405, false"})
  void withoutADigestOnHeadTheExactBytesAreHashed(int headStatus, boolean digestOnGet) {
    registry
        .on("HEAD .*", request -> status(headStatus))
        .on("GET .*", request -> digestOnGet ? null : status(200).body(MANIFEST));

    Head head = head(app());

    assertThat(head.digest()).isEqualTo(DIGEST);
    assertThat(head.body()).contains(MANIFEST.getBytes(UTF_8));
  }

  @Test
  void bytesThatDoNotMatchTheirDigestAreRefused() {
    registry
        .on("HEAD .*", request -> status(200))
        .on("GET .*", request -> manifest(request).body(MANIFEST + " "));

    assertFails(app(), ErrorKind.BAD_RESPONSE).contains("does not match");
    assertFails(() -> open(app()).manifest(DIGEST, deadline()), ErrorKind.BAD_RESPONSE)
        .contains("does not match");
    assertFails(() -> open(app()).config(BLOB, deadline()), ErrorKind.BAD_RESPONSE)
        .contains("does not match");
  }

  @Test
  void onlyA404MeansThatSomethingIsAbsent() {
    registry.on(".*", request -> status(404));
    assertThat(open(app()).hasBlob(BLOB, deadline())).isFalse();
    assertThat(open(app()).hasManifest(DIGEST, deadline())).isFalse();
    assertFails(app(), ErrorKind.NOT_FOUND).contains(app() + ":latest", "check the name");

    registry.on(".*", request -> status(403));
    assertFails(() -> open(app()).hasBlob(BLOB, deadline()), ErrorKind.UNAUTHORIZED);
  }

  @Test
  void aLoginPageDoesNotCountAsABlob() {
    registry.on(".*", request -> status(200).addHeader("Content-Type", "text/html"));

    assertFails(() -> open(app()).hasBlob(BLOB, deadline()), ErrorKind.BAD_RESPONSE)
        .contains("web page");
  }

  @Test
  void schemaOneIsNotPullable() {
    registry
        .on(
            "HEAD .*",
            request ->
                manifest(request)
                    .addHeader(
                        "Content-Type",
                        "application/vnd.docker.distribution.manifest.v1+prettyjws"))
        .on("GET .*", request -> json("{'schemaVersion':1}"));

    assertFails(app(), ErrorKind.NOT_PULLABLE).contains("schema 1");
  }

  @Test
  void aPortThatCannotExistIsAnInvalidReference() {
    assertFails("127.0.0.1:99999/app", ErrorKind.INVALID_REFERENCE).contains("65535");
  }
}
