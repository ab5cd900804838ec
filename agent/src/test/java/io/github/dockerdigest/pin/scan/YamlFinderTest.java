package io.github.dockerdigest.pin.scan;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class YamlFinderTest {
  private static Sample yaml(String text) {
    return new Sample("data/common.yaml", text);
  }

  @Test
  void findsHieraKeysValuesAndRunInstances() {
    Sample hiera =
        yaml(
            """
            docker_image_digest::images:
              nginx:1.27@OLD: {containers: '*'}
              'redis:7':
              held:1: {ensure: OLD}
            docker::run_instance::instance:
              web: {image: haproxy, tag: web}
            profile::db::image: "postgres:17" # not mysql:8@OLD
            profile::sidecars: [envoy:1@OLD, 'db:5432']
            profile::app::image: "%{lookup('registry')}/app:1@OLD"
            """);

    assertThat(hiera.findings())
        .containsExactly(
            "2 nginx:1.27",
            "3 redis:7",
            "4 skipped: another attribute sets its digest",
            "4 skipped: this digest has no name and tag",
            "6 haproxy:latest",
            "7 postgres:17",
            "8 envoy:1",
            "9 skipped: it contains a variable or a template");
    assertThat(hiera.pinned())
        .contains(
            "'redis:7@NEW':",
            "{image: haproxy:latest@NEW,",
            "\"postgres:17@NEW\" # not mysql:8@OLD");
  }

  @Test
  void followsAReferenceThatIsSpreadOverKeys() {
    Sample split =
        yaml(
            """
            docker::images:
              nginx: {image_tag: 1.20, image_digest: 'OLD'}
              a: {image: 'redis:7', image_digest: OLD}
              b: {image: mysql, image_tag: 8@OLD}
              c: {image: postgres, image_tag: '17'}
              d: {image: alpine, image_digest: OLD}
            image: {registry: quay.io, repository: team/app, tag: v1, digest: OLD}
            images:
              - {name: app, newName: ghcr.io/team/app, newTag: v2, digest: OLD}
              - {name: 'selected:1', newName: other}
              - {name: 'r.example:5000/web:1', newTag: '2', digest: OLD}
            job: {registry: quay.io, image: team/job:1@OLD}
            """);

    assertThat(split.findings())
        .containsExactly(
            "2 nginx:1.20",
            "3 redis:7",
            "4 mysql:8",
            "5 skipped: its name and tag are in separate keys",
            "6 skipped: it has no tag to follow",
            "7 quay.io/team/app:v1",
            "9 ghcr.io/team/app:v2",
            "11 r.example:5000/web:2",
            "12 skipped: another key may name its registry");
    assertThat(split.pinned())
        .contains("image_digest: 'NEW'}", "'redis:7', image_digest: NEW}", "8@NEW}");
  }

  /** R is the name of the image. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          {global: {imageRegistry: r.example}, image: {repository: R, tag: 1, digest: OLD}} | r.example/team/app:1
          {a: {image: {repository: R, tag: 1@OLD}}, global: {image: {registry: r.example/}}} | r.example/team/app:1
          {global: {imageRegistry: ''}, image: {registry: r.example, repository: R, tag: 1@OLD}} | r.example/team/app:1
          {global: {imageRegistry: r.example}, image: {repository: q.example/R, tag: 1@OLD}} | q.example/team/app:1
          {global: {imageRegistry: r.example}, image: {registry: docker.io, repository: R, tag: 1@OLD}} | skipped: another key may name its registry
          {global: {imageRegistry: r.example}, a: {image: 'R:1@OLD'}} | skipped: another key may name its registry
          {repository: r.example, image: R, tag: 1, digest: OLD} | skipped: another key may name its registry
          {image: {repository: r.example, image: R, tag: 1@OLD}} | skipped: another key may name its registry
          {hub: r.example, pilot: {image: R, tag: 1, digest: OLD}} | skipped: another key may name its registry
          {imageRegistry: r.example, a: {image: {repository: R, tag: 1@OLD}}} | skipped: another key may name its registry
          {image: {defaultRegistry: r.example, repository: R, tag: 1@OLD}} | skipped: another key may name its registry
          {'a::registry': r.example, 'a::web_image': 'R:1@OLD'} | skipped: another key may name its registry
          {'a::docker_registry_url': 'https://r.example', 'a::image': 'R:1@OLD'} | skipped: another key may name its registry
          {'b::registry': r.example, 'a::image': 'R:1@OLD'} | team/app:1
          {repo: 'https://git.example/a', registry: docker.io, image: 'R:1@OLD'} | team/app:1
          {image: {repository: r.example/team, name: app, tag: 1@OLD}} | skipped: another key may hold a part of its name or tag
          {image: {registry: r.example, namespace: team, repository: app, tag: 1@OLD}} | skipped: another key may hold a part of its name or tag
          {image: {repository: R, tag: 1, variant: slim, digest: OLD}} | skipped: another key may hold a part of its name or tag
          {images: [{name: R, newTag: 1, tagSuffix: -slim, digest: OLD}]} | skipped: another key may hold a part of its name or tag
          {image: {repository: R, tag: 1, tag: 2, digest: OLD}} | skipped: it has several tags or digests
          {image: 'R:1', tag: 2, digest: OLD} | skipped: it has several tags or digests
          {'docker::images': {R: {tag: web, image_digest: OLD}}} | skipped: it has no tag to follow
          {'docker::images': {my-image: {repository: R, tag: 1, image_tag: 2, digest: OLD}}} | my-image:2
          {images: [{name: R, digest: OLD}]} | skipped: this digest has no name and tag
          """)
  void aSplitNameIsJoinedCorrectlyOrSkipped(String text, String expected) {
    assertThat(yaml(text.replaceAll("\\bR\\b", "team/app")).findings())
        .containsExactly("1 " + expected);
  }

  @Test
  void aStraySpaceIsNamedWithItsLine() {
    assertThat(faultOf("a:\n  b: 1\n\timage: a:1@OLD\n")).startsWith("3 ").contains("no tab");
    assertThat(faultOf("a:\n\tb: 1\n  image: a:1@OLD\n")).startsWith("2 ").contains("no tab");
    assertThat(faultOf("x: !a%20 b\nimage: a:1@OLD\n")).contains("not valid YAML");
    assertThat(faultOf("a: 1\nimage:\u00a0a:1@OLD\n\nb: 1\n"))
        .startsWith("2 ")
        .contains("no-break space");
    assertThat(yaml("global:\n  imageRegistry:\u00a0r.example\nimage: a:1@OLD").findings())
        .containsExactly("2 fails: config");
    assertThat(yaml("a: |\n  Note:\u00a0text\nb:\n- 5\u00a0kg\nimage: a:1@OLD").findings())
        .containsExactly("5 a:1");
  }

  private static String faultOf(String text) {
    Occurrence occurrence = yaml(text).occurrences().get(0);
    return yaml(text).source().lineAt(occurrence.slot().start())
        + " "
        + occurrence.error().getMessage();
  }

  @Test
  void addsNoDigestToValuesThatAreNotImages() {
    assertThat(
            yaml("""
            image: logo.png
            title: nginx:1.27
            vm: {image: 'Canonical:UbuntuServer:18.04:latest', aspect_image: '16:9'}
            services:
              wiki: {image: redis}
            cloud: {image: !Ref ami:1, background_image: 'https://example.com/a:b'}
            script: |
              image: nginx:1.27
            docker_image_digest::copies:
              b.example/app:ok: {source: 'a.example/app:latest'}
            """)
                .findings())
        .isEmpty();
  }

  @Test
  void leavesWhatComposeBuilds() {
    assertThat(
            yaml("""
            x-base: &base {image: 'app:1'}
            services:
              web: {<<: *base, build: .}
              worker: {image: 'app:1'}
              db: {image: postgres}
              cache: {image: &name redis, hostname: *name}
              local: {image: 'tool:2', pull_policy: never}
              other: {image: '${IMAGE:-nginx:1.27}'}
            """)
                .findings())
        .containsExactly(
            "1 skipped: it is built here",
            "4 skipped: it is built here",
            "5 postgres:latest",
            "7 skipped: it is never pulled",
            "8 nginx:1.27");
  }

  @Test
  void readsEveryDocumentOfAHelmTemplate() {
    assertThat(
            yaml("""
            {{- /* image: no:1
            */ -}}
            metadata:
              labels:
                {{- include "labels" . | nindent 4 }}
            spec:
              containers:
                - image: "{{ .Values.image | default "a" }}:1"
                  args: [--sidecar=envoy:1@OLD]
                {{- if .Values.proxy }}
                - image: nginx
                {{- end }}
            ---
            spec: {initContainers: [{image: 'busybox:1@OLD'}]}
            """)
                .findings())
        .containsExactly(
            "8 skipped: it contains a variable or a template",
            "9 envoy:1",
            "11 nginx:latest",
            "14 busybox:1");
  }

  @Test
  void updatesPinsInATemplateThatIsNotValidYaml() {
    assertThat(yaml("a: {{ x }}\n  - image: nginx:1@OLD\n  - image: redis:7\n]\n").findings())
        .containsExactly("2 nginx:1", "3 skipped: the template around it cannot be read");
  }

  @Test
  void listsThePinsThatATemplateHides() {
    assertThat(yaml("{{- $proxy := \"envoy:1@OLD\" }}\nimage: a:1@OLD\n").findings())
        .containsExactly("1 skipped: it is part of a longer text", "2 a:1");
    assertThat(yaml("image: {{ x }}\n  - digest: OLD\n]\n").findings())
        .contains("2 skipped: the template around it cannot be read");
  }

  @Test
  void doesNotPrintTheQueryOfAUrl() {
    assertThat(yaml("logo_image: https://cdn.example/a%20b?token=hunter2").occurrences())
        .extracting(Occurrence::name)
        .containsExactly("https://cdn.example/a%20b");
  }

  @Test
  void invalidYamlFailsOnlyIfItContainsAPin() {
    assertThat(yaml("a: 1\nb: ]\nimage: nginx:1@OLD\n").findings())
        .containsExactly("2 fails: config");
    assertThat(yaml("b: ]\nimage: {name: a, tag: 1, digest: OLD}\n").findings())
        .containsExactly("1 fails: config");
    assertThat(yaml("a: 1\nb: ]\nimage: nginx:1\n").findings())
        .singleElement()
        .asString()
        .startsWith("2 skipped: the file is not valid YAML");
  }

  @Test
  void listsPinsThatItCannotEdit() {
    assertThat(yaml("run: |\n  true\n  docker run a:1@OLD\nimage: b:1@sha256:abc\n").findings())
        .containsExactly("3 skipped: it is part of a longer text", "4 fails: invalid_reference");
  }

  @Test
  void aMarkerExemptsItsLineOrTheNextOrTheFile() {
    String text =
        """
        a: a:1@OLD # docker-digest: ignore
        b: b:1@OLD
        # docker-digest: ignore
        c: c:1@OLD
        """;

    assertThat(yaml(text).findings()).containsExactly("2 b:1");
    assertThat(yaml(text + "# docker-digest: ignore-file").findings()).isEmpty();
  }

  @Test
  void aRecursiveAliasTerminates() {
    assertThat(yaml("a: &a {<<: *a, b: *a, c: &c [*c], image: 'x:1'}").findings())
        .containsExactly("1 x:1");
  }
}
