package io.github.dockerdigest.copy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.lab.Artifact;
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
  void aRecheckBringsALaterSignatureAndKeepsTheTargetsOwn() {
    copy().exits(2);
    Note scan = Note.of("scan").about(image);
    target.content.push(Note.tagOf(image), Note.listOf(scan));
    target.content.push(signatureTag, Note.of("theirs"));
    source.content.push(Note.tagOf(image), Note.listOf(sbom));
    source.content.push(signatureTag, Note.of("ours"));
    copy().exits(0);

    copy("--recheck").exits(2);

    assertThat(listed(Note.tagOf(image), "manifests"))
        .containsExactly(sbom.digest(), scan.digest());
    assertThat(listed(signatureTag, "layers"))
        .containsExactly(Digest.of("ours").toString(), Digest.of("theirs").toString());
    copy("--recheck").exits(0);
  }

  @Test
  void pagesOfTheReferrersApiBecomeATagWhereTheTargetHasNoSuchApi() {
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
  }

  @Test
  void aReferrerThatWasDeletedIsLeftOut() {
    Note deleted = Note.of("old scan").about(image);
    source.content.push(Note.tagOf(image), Note.listOf(deleted, sbom));
    source.content.deleteManifest(deleted);

    copy().exits(2);

    assertThat(listed(Note.tagOf(image), "manifests")).containsExactly(sbom.digest());
  }

  private List<String> listed(String tag, String field) {
    return target.get("manifests/" + tag).ok().json().path(field).findValuesAsText("digest");
  }

  private static WireResponse page(Artifact... referrers) {
    return WireResponse.of(200)
        .withBody(new String(Note.listOf(referrers).manifest().bytes(), UTF_8));
  }
}
