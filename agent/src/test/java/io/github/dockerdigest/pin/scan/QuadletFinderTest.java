package io.github.dockerdigest.pin.scan;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuadletFinderTest {
  @ParameterizedTest
  @CsvSource({
    "web.container, Image = quay.io/a/b:1@OLD, Image = quay.io/a/b:1@NEW",
    "web.container.d/10.conf, Image=docker://quay.io/a/b:1, Image=docker://quay.io/a/b:1@NEW",
    "web.container, Image=fedora:40, Image=fedora:40",
    "web.container, Image=web.build, Image=web.build",
    "web.container, Image=localhost/web:1, Image=localhost/web:1",
    "web.container, Image=quay.io/a/b:%i, Image=quay.io/a/b:%i",
    "web.container, ;Image=a:1@OLD, ;Image=a:1@OLD",
    "web.image, Image=docker-archive:web.tar, Image=docker-archive:web.tar",
    "web.container, Image=quay.io/a:1|AutoUpdate=registry, Image=quay.io/a:1|AutoUpdate=registry",
    "web.container, Exec=run \\|Image=a:1, Exec=run \\|Image=a:1",
    "web.container, [X-Notes]|Image=a:1, [X-Notes]|Image=a:1"
  })
  void pinsOnlyImagesThatComeFromARegistry(String name, String before, String after) {
    assertThat(new Sample(name, unit(before)).pinned()).isEqualTo(unit(after));
  }

  private static String unit(String lines) {
    return "[Container]\n" + lines.replace('|', '\n') + "\n";
  }
}
