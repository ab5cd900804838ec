package io.github.dockerdigest.image;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.fuzz.FuzzTest;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** The lines are the top-level manifest, every other manifest, and the config. */
class ManifestFuzzTest extends FuzzTest {
  private static final Digest TOP = new Digest("sha256", "0".repeat(64));
  private static final Platform HOST = Platform.parse("linux/amd64");

  @Override
  protected List<byte[]> examples() {
    String entry =
        "{'mediaType':'%s','digest':'sha256:%s','size':1,'platform':{'os':'%s','architecture':'%s'}}";
    String index =
        "{'schemaVersion':2,'manifests':[%s,%s]}"
            .formatted(
                entry.formatted(MediaTypes.OCI_MANIFEST, "1".repeat(64), "linux", "amd64"),
                entry.formatted(MediaTypes.OCI_INDEX, "0".repeat(64), "unknown", "unknown"));
    String image =
        "{'config':{'digest':'%1$s'},'layers':[{'mediaType':'foreign','digest':'%1$s'}]}"
            .formatted(TOP);
    String config =
        "{'os':'linux','architecture':'amd64','variant':'v2','created':'2026-01-01T00:00:00Z','rootfs':{'diff_ids':['a']},'config':{'Env':['A=1'],'ExposedPorts':{'80':{}},'Labels':{'org.opencontainers.image.version':'1'}}}";
    return texts(
        String.join("\n", index, image, config).replace('\'', '"'),
        String.join("\n", image, "", config).replace('\'', '"'));
  }

  @Override
  protected boolean check(byte[] input) throws IOException {
    List<String> documents = lines(input, 3);
    ImageTree tree =
        new ImageTree(
            digest -> documents.get(digest.equals(TOP) ? 0 : 1).getBytes(UTF_8),
            config -> documents.get(2).getBytes(UTF_8));
    accepted(() -> tree.all(TOP))
        .ifPresent(all -> assertThat(all.keySet()).startsWith(TOP).hasSizeLessThanOrEqualTo(256));
    accepted(() -> tree.leaves(TOP).stream().flatMap(leaf -> tree.image(leaf).stream()).toList())
        .ifPresent(images -> images.forEach(image -> assertThat(image.path()).startsWith(TOP)));
    Optional<PlatformImage> selected = accepted(() -> tree.select(TOP, HOST));
    if (selected.isPresent()) {
      PlatformImage image = selected.get();
      assertThat(image.platform().os()).isEqualTo(HOST.os());
      assertThat(image.platform().architecture()).isIn("amd64", "386");
      ImageVersion stored = Json.bind(Json.parse(Json.bytes(image.version())), ImageVersion.class);
      assertThat(stored).as("what the state directory gives back").isEqualTo(image.version());
    }
    return selected.isPresent();
  }
}
