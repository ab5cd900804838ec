package io.github.dockerdigest.pin.scan;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PuppetFinderTest {
  private static Sample manifest(String text) {
    return new Sample("manifests/web.pp", text);
  }

  @Test
  void findsTitlesAttributesAndParameters() {
    Sample web =
        manifest(
            """
            class web (String[1] $proxy_image = 'haproxy:2.2', $address = 'db:5432') {
              docker_image_digest { ['nginx:1.27', "redis:7@OLD"]: local_tags => ['web:1'] }
              docker::run {
                'a': image => 'alpine', tag => 'edge';
                'b': image => "${registry}/app:1@OLD";
                'c': image => lookup('image');
                'd': image => busybox;
              }
              docker::image { 'mysql': image_tag => '8', image_digest => 'OLD' }
              docker::image { 'mine:1': docker_dir => '/srv' }
              notify { 'a:1': require => Docker_image_digest['redis:7@OLD'] }
            }
            """);

    assertThat(web.findings())
        .containsExactly(
            "1 haproxy:2.2",
            "2 nginx:1.27",
            "2 redis:7",
            "4 alpine:latest",
            "5 skipped: it contains a variable or a template",
            "6 skipped: it contains a variable or a template",
            "9 mysql:8",
            "10 skipped: it is built here",
            "11 redis:7");
    assertThat(web.pinned()).contains("['nginx:1.27@NEW', \"redis:7@NEW\"]", "'alpine:latest@NEW'");
  }

  @Test
  void theMarkerExemptsItsLine() {
    Sample web =
        manifest(
            """
            docker_image_digest { 'a:1@OLD': } # docker-digest: ignore
            # docker-digest: ignore
            docker_image_digest { 'b:1@OLD': }
            docker_image_digest { 'c:1@OLD': }
            """);

    assertThat(web.findings()).containsExactly("4 c:1");
  }

  @Test
  void commentsRegexesAndHeredocsAreNotReadAsCode() {
    assertThat(
            manifest(
                    """
                    # it's image => 'a:1@OLD'
                    /* image => 'b:1@OLD' */
                    if $x =~ /['#]/ { $half = 4 / 2 }
                    $text = @("END"/L)
                      it's image => 'c:1' and d:1@OLD
                      | END
                    $quoted = "${h["it's"]} \\${ # \\""
                    $image = 'e:1@OLD'
                    """)
                .findings())
        .containsExactly("5 skipped: it is part of a longer text", "8 e:1");
  }

  @Test
  void aTitleWithWorkloadsGetsNoDigestAsTheyWouldNoLongerMatchIt() {
    Sample web =
        manifest(
            """
            docker::run { 'web': image => 'nginx:1.27' }
            docker_image_digest { 'nginx:1.27': containers => ['web'] }
            """);

    assertThat(Sample.pinAll(web.source(), web.occurrences()).text()).doesNotContain("@");
  }

  @Test
  void aSkippedValueIsPrintedWithoutTheRestOfItsLine() {
    Sample web = manifest("docker::run { 'a': image => $images['a'], env => ['KEY=hunter2'] }");

    assertThat(web.occurrences()).extracting(Occurrence::name).containsExactly("$images…");
  }
}
