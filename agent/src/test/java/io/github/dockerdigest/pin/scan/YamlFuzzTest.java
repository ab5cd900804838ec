package io.github.dockerdigest.pin.scan;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.ScalarEvent;

class YamlFuzzTest extends PinFuzzTest {
  YamlFuzzTest() {
    super(
        FileKind.YAML,
        """
        x-a: &a {image: 'app:1', build: .}
        services:
          web: {<<: *a}
          db:
            image: postgres # docker-digest: ignore
          c:
            image: &c "redis:7"
            hostname: *c
        """,
        """
        docker::images:
          nginx:1@OLD:
          a: {image_tag: 1, image_digest: OLD}
        image: {registry: a.io, repository: b, tag: c@OLD}
        """,
        """
        a:
          image:
            repository: a.io/b
            tag: 1.29 # docker-digest: track=minor exclude-tags='.*-rc'
            digest: ""
        b: {image: 'c:${TAG:-1.2}'}
        c:
          image: ${IMAGE:-d:1@OLD}
        images:
        - {name: e, newTag: 1.2}
        """,
        """
        spec:
          containers:
            {{- if .a }}
            - image: nginx
              args: [--a=b:1@OLD]
            - image: >-
                a:1
        ---
        images: [{name: a, newTag: b, digest: OLD}]
        """);
  }

  @Override
  void checkMeaning(String before, String after) {
    if (!Templates.areIn(before)) {
      events(before).ifPresent(events -> assertThat(events(after)).contains(events));
    }
  }

  private static Optional<List<String>> events(String yaml) {
    List<String> events = new ArrayList<>();
    try {
      new Yaml()
          .parse(new StringReader(yaml))
          .forEach(
              event ->
                  events.add(
                      event instanceof ScalarEvent scalar
                          ? scalar.getAnchor() + " " + withoutDigests(scalar.getValue())
                          : event.toString()));
      return Optional.of(events);
    } catch (YAMLException | NumberFormatException invalid) {
      return Optional.empty();
    }
  }
}
