package io.github.dockerdigest.copy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.lab.ApiSession;
import io.github.dockerdigest.lab.Artifact;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.WireResponse;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AttachmentsIT extends CopyLabTest {
  private final Note platform = Note.of("one platform");
  private final Artifact image = source.content.push(Note.listOf(platform));
  private final Note sbom = Note.of("sbom").about(image);
  private final String signatureTag = Note.tagOf(image) + ".sig";

  @Test
  void signaturesAndReferrersOfEveryManifestArriveByteForByte() {
    Map<String, Artifact> tags =
        Map.of(
            signatureTag,
            Note.of("signature"),
            Note.tagOf(image) + ".att",
            Note.of("attestation"),
            Note.tagOf(platform) + ".sbom",
            Note.of("platform's sbom"),
            Note.tagOf(image),
            Note.listOf(sbom),
            Note.tagOf(sbom),
            Note.listOf(Note.of("sbom's signature").about(sbom)));
    tags.forEach(source.content::push);

    copy().exits(2);

    tags.forEach(target::assertWhole);
    copy("--recheck").exits(0);
  }

  @Test
  void aLaterSignatureArrivesAndTheTargetsOwnIsKept() {
    copy().exits(2);
    Note scan = Note.of("scan").about(image);
    target.content.push(Note.tagOf(image), Note.listOf(scan));
    target.content.push(signatureTag, Note.of("theirs"));
    source.content.push(Note.tagOf(image), Note.listOf(sbom));
    source.content.push(signatureTag, Note.of("ours"));

    copy().exits(2);

    assertThat(listed(Note.tagOf(image), "manifests"))
        .containsExactly(sbom.digest(), scan.digest());
    assertThat(listed(signatureTag, "layers"))
        .containsExactly(Digest.of("ours").toString(), Digest.of("theirs").toString());
    copy().exits(0);
    copy("--recheck").exits(0);
  }

  @Test
  void pagesOfTheReferrersApiBecomeATagIfTheTargetHasNoSuchApi() {
    Note scan = Note.of("scan").about(image);
    Stream.of(sbom, scan).forEach(note -> source.content.push(note.digest(), note));
    source.front.on(
        "GET .*/referrers/" + image.digest(),
        request -> page(sbom).withHeader("link", "<?page=2>; rel=\"next\""));
    source.front.on("GET .*/referrers/.*page=2", request -> page(scan));

    copy().exits(2);

    assertThat(listed(Note.tagOf(image), "manifests"))
        .containsExactly(sbom.digest(), scan.digest());
    target.assertWhole(scan.digest(), scan);
  }

  @Test
  void aTargetWithTheReferrersApiGetsNoTagForThem() {
    source.content.push(Note.tagOf(image), Note.listOf(sbom));
    target.front.on("GET .*/referrers/.*", request -> page());

    copy().exits(2);

    target.assertWhole(sbom.digest(), sbom);
    assertThat(target.digestOf(Note.tagOf(image))).isNull();

    Note scan = Note.of("later scan").about(image);
    source.content.push(Note.tagOf(image), Note.listOf(sbom, scan));
    copy().exits(2);
    target.assertWhole(scan.digest(), scan);
    copy().exits(0);
  }

  @Test
  void aLaterSignatureOfOnePlatformArrivesWithOrWithoutAListOfTags() {
    copy().exits(2);
    Note signature = source.content.push(Note.tagOf(platform) + ".sig", Note.of("signature"));
    copy().exits(2);
    target.assertWhole(Note.tagOf(platform) + ".sig", signature);

    source.front.on("GET .*/tags/list.*", request -> WireResponse.of(403));
    Note attestation = source.content.push(Note.tagOf(platform) + ".att", Note.of("attestation"));
    copy().exits(2);
    target.assertWhole(Note.tagOf(platform) + ".att", attestation);
  }

  @Test
  void puppetIsOnlyWarnedIfTheSearchForLaterSignaturesFails() {
    copy().exits(2);
    source.front.on("HEAD .*\\.sig", request -> WireResponse.of(410));

    JsonNode plan =
        agent
            .api()
            .ask(
                "{'op':'plan_copy','copy':{'source':'%s','target':'%s'}}",
                source.tag("latest"), target.tag("success"));

    assertThat(new ApiSession.Verdict(plan).is("in_sync").warnings())
        .singleElement()
        .asString()
        .contains(signatureTag);
  }

  @Test
  void theSubjectReturnedForItsReferrersTagIsNotTreatedAsAListOfReferrers() {
    answerReferrersTagsWithTheSubject(source);
    copy().exits(2);
    assertThat(target.get("tags/list").json().path("tags")).isEqualTo(Lab.json("['success']"));

    source.front.clearScript();
    answerReferrersTagsWithTheSubject(target);
    source.content.push(Note.tagOf(image), Note.listOf(sbom));
    copy().exits(2);
    target.assertWhole(sbom.digest(), sbom);
    assertThat(target.digestOf(Note.tagOf(image))).isNull();
    copy().exits(0);
  }

  @Test
  void signaturesArriveFromACacheThatAnswersHeadWith404() {
    Note signature = source.content.push(signatureTag, Note.of("signature"));
    source.front.on("HEAD .*", request -> WireResponse.of(404));

    copy().exits(2);

    target.assertWhole(signatureTag, signature);
  }

  @Test
  void aReferrerThatWasDeletedIsLeftOut() {
    Note deleted = Note.of("old scan").about(image);
    source.content.push(Note.tagOf(image), Note.listOf(deleted, sbom));
    source.content.deleteManifest(deleted);

    copy().exits(2);

    assertThat(listed(Note.tagOf(image), "manifests")).containsExactly(sbom.digest());
  }

  private static void answerReferrersTagsWithTheSubject(Side side) {
    side.front.on(
        "(HEAD|GET) .*/manifests/sha256-\\w+",
        request ->
            side.front.forward(request.withTarget(request.target().replace("sha256-", "sha256:"))));
  }

  private List<String> listed(String tag, String field) {
    return target.get("manifests/" + tag).ok().json().path(field).findValuesAsText("digest");
  }

  private static WireResponse page(Artifact... referrers) {
    return WireResponse.of(200)
        .withBody(new String(Note.listOf(referrers).manifest().bytes(), UTF_8));
  }
}
