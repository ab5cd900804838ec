package io.github.dockerdigest.verify;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.lab.Cosign;
import io.github.dockerdigest.lab.Cosign.Format;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestIndex;
import io.github.dockerdigest.lab.WireResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What counts as a signature by a key, and where it is found. */
class KeySignaturesIT extends SignatureFixture {
  @ParameterizedTest
  @EnumSource(Format.class)
  void onlyTheKeysOwnSignatureOfThisImageCounts(Format format) {
    TestImage signed = SHOP.sign(app, app.push(app.image("1")), format);
    assertResolves(signed);
    assertThat(app.agentRequestsDuring(() -> assertResolves(signed)))
        .noneMatch(line -> line.matches(".*(referrers|sha256-).*"));
    assertThat(diagnosis("signature")).isEqualTo("ok: signed by key shop.pub");

    TestImage next = app.push(app.image("2"));
    assertUnverified("it has no signature");
    Attached genuine = Attached.read(app, signed, format);
    Attached.attach(app, next, format, List.of(genuine));
    assertUnverified("a signature of another image");
    Attached.attach(
        app,
        next,
        format,
        List.of(
            genuine.withPayload(
                text ->
                    text.replace(
                        Digest.parse(signed.digest()).hex(), Digest.parse(next.digest()).hex()))));
    assertUnverified("a signature that does not match key shop.pub");

    TestImage last = SHOP.attest(app, app.push(app.image("3")), format);
    assertUnverified(format == Format.BUNDLE ? "an attestation" : "it has no signature");
    OTHER.sign(app, last, format);
    assertThat(diagnosis("signature"))
        .startsWith("failed: ")
        .contains("does not match key shop.pub");
    SHOP.sign(app, last, format);
    assertResolves(last);
  }

  @ParameterizedTest
  @EnumSource(Format.class)
  void aBrokenSignatureDoesNotSpoilAGoodOneWithinTheLimits(Format format) {
    TestImage image = SHOP.sign(app, app.push(app.image("1")), format);
    Attached good = Attached.read(app, image, format);
    Attached garbled = good.withPayload(text -> "not JSON");
    Attached huge = good.withPayload(text -> text + " ".repeat(300_000));
    Attached lost = good.withPayload(text -> text + " ");

    Attached.attach(
        app,
        image,
        format,
        Stream.concat(Stream.of(good), Collections.nCopies(100, garbled).stream()).toList());
    assertUnverified("101 signatures or referrers", "it is not JSON");
    Attached.attach(app, image, format, List.of(huge));
    assertUnverified("over 256 KiB");
    Attached.attach(app, image, format, List.of(garbled, good, garbled, huge, lost));
    app.deleteBlob(lost.layers().get(0).blob());
    assertResolves(image);
  }

  @ParameterizedTest
  @CsvSource({"RSA, rsa_keygen_bits:2048", "EC, ec_paramgen_curve:P-384", "ED25519,"})
  void acceptsEachAlgorithmInlineAndInBothFormats(String algorithm, String option)
      throws IOException {
    Cosign key =
        option == null
            ? Cosign.importedKey("key", "-algorithm", algorithm)
            : Cosign.importedKey("key", "-algorithm", algorithm, "-pkeyopt", option);
    rule("{keys: ['%s', %s]}", OTHER.publicKey(), Json.string(Files.readString(key.publicKey())));
    for (Format format : Format.values()) {
      assertResolves(key.sign(app, app.push(app.image(format.name())), format));
    }
  }

  @Test
  void findsABundleThroughTheReferrersApi() {
    TestImage image = SHOP.sign(app, app.push(app.image("1")), Format.BUNDLE);
    WireResponse list = Attached.get(app, "manifests/" + Attached.tagOf(image)).ok();
    app.front().on(".*/manifests/sha256-.*", request -> WireResponse.of(404));
    assertUnverified("it has no signature");

    app.front().on("GET .*/referrers/" + image.digest(), request -> list);
    assertResolves(image);
  }

  @Test
  void anIndexWithoutASignatureNeedsOneOnEachWantedPlatform() {
    TestImage own = app.image("1");
    TestImage foreign = own.foreign();
    TestIndex index = app.push(TestIndex.of(own, foreign).attested("build"));
    SHOP.sign(app, own, Format.SIG_TAG);

    assertResolves(own, "--platform", own.platform());
    assertUnverified("for its platform manifest " + Digest.parse(foreign.digest()).abbreviated());
    SHOP.sign(app, foreign, Format.BUNDLE);
    assertResolves(index);

    // An engine could choose either entry.
    app.push(TestIndex.of(own, app.image("2")));
    assertFails(resolve("--platform", own.platform()), "unverified", "for its platform manifest");
  }

  @Test
  void theIndexOfTheTagVouchesForItsPlatforms() {
    TestImage own = app.image("1");
    TestImage stranger = app.push("other", app.image("2"));
    SHOP.sign(app, app.push(TestIndex.of(own, own.foreign())), Format.BUNDLE);

    agent.json("resolve", app.latest() + "@" + own.digest()).succeeds();
    assertFails(
        agent.json("resolve", app.latest() + "@" + stranger.digest()),
        "unverified",
        "it has no signature");
  }

  @Test
  void aStoredResultCountsOfflineUntilItsKeyIsRemoved() {
    TestImage image = SHOP.sign(app, app.push(app.image("1")), Format.SIG_TAG);
    assertResolves(image);
    assertThat(app.agentRequestsDuring(() -> assertResolves(image, "--offline"))).isEmpty();

    agent.settings(OTHER.settings(app));
    assertFails(resolve("--offline"), "unreachable", "--offline");
    assertUnverified("does not match key other.pub");
  }

  @Test
  void anOutageIsAnErrorAndNotAVerdict() {
    SHOP.sign(app, app.push(app.image("1")), Format.SIG_TAG);
    app.front()
        .on(
            ".*/manifests/sha256-.*",
            request -> WireResponse.of(429).withHeader("retry-after", "600"));

    assertFails(resolve(), "rate_limited", "cannot read the signatures");
  }

  @Test
  void anInvalidRuleFailsOnlyTheImagesThatItCovers() throws IOException {
    TestImage image = SHOP.sign(app, app.push(app.image("1")), Format.SIG_TAG);
    assertResolves(image);
    String secret = Files.readString(SHOP.privateKey());

    rule("{keys: ['%s', /no/such.pub]}", SHOP.publicKey());
    assertFails(resolve(), "config", "verify: " + app.name(), "cannot read /no/such.pub");
    rule("{keys: '%s'}", SHOP.privateKey());
    assertFails(resolve(), "config", "verify: ", "is a private key");
    for (String inline : List.of(secret, secret.lines().toList().get(1))) {
      rule("{keys: %s}", Json.string(inline));
      Ran ran = resolve("--debug");
      assertFails(ran, "config", "verify: ");
      assertThat(ran.output()).doesNotContain(secret.lines().toList().get(1));
    }
    agent.settings("verify: {'*': {}}");
    assertFails(resolve(), "config", "verify: *", "no key and no identity");
    agent.settings("verify: {'*': {}, '%s': none}".formatted(app.name()));
    assertResolves(app.push(app.image("2")));
  }
}
