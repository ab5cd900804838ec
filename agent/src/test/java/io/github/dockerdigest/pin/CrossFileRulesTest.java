package io.github.dockerdigest.pin;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.pin.scan.FileKind;
import io.github.dockerdigest.pin.scan.Sample;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class CrossFileRulesTest {
  @Test
  void aTitleThatOthersReferToGetsNoDigest() {
    Sample web = new Sample("web.pp", "docker_image_digest { ['nginx:1.27', 'redis:7']: }");
    Sample chain = new Sample("chain.pp", "Docker_image_digest['nginx:1.27'] ~> Service['web']");
    CrossFileRules rules = new CrossFileRules();
    rules.collect(
        new ScannedFile(
            new InputFile(chain.name(), Path.of(chain.name()), FileKind.PUPPET),
            chain.source(),
            chain.occurrences()));

    ScannedFile result = rules.apply(new ScannedFile(null, web.source(), web.occurrences()));

    assertThat(Sample.pinAll(web.source(), result.occurrences()).text())
        .contains("['nginx:1.27', 'redis:7@" + Sample.NEW);
  }
}
