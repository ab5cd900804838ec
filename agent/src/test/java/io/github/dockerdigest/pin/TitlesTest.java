package io.github.dockerdigest.pin;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.sites.Sample;
import org.junit.jupiter.api.Test;

class TitlesTest {
  @Test
  void aTitleThatOthersReferToGetsNoDigest() {
    Sample web = new Sample("web.pp", "docker_image_digest { ['nginx:1.27', 'redis:7']: }");
    Titles titles = new Titles();
    titles.collect(
        new Sample("web.pp", "Docker_image_digest['nginx:1.27'] ~> Service['web']").source());

    Document guarded = titles.guard(new Document(null, web.source(), web.sites()));

    assertThat(Sample.pinAll(web.source(), guarded.sites()).text())
        .contains("['nginx:1.27', 'redis:7@" + Sample.NEW);
  }
}
