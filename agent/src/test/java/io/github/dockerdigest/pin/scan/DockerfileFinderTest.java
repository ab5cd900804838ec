package io.github.dockerdigest.pin.scan;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DockerfileFinderTest {
  @Test
  void pinsImagesAndLeavesStagesCommentsAndLineEnds() {
    String dockerfile =
        """
        # syntax=docker/dockerfile:1<@>
        # FROM golang:1.22@OLD
        ARG BASE=debian:12<@>
        ARG OTHER=alpine:3
        FROM --platform=$BUILDPLATFORM golang:1.22<+> AS Build
        from \\
          # a comment inside
          golang:1.22<@> as test
        FROM build
        FROM nginx<:latest+> AS nginx
        FROM ${BASE}
        FROM scratch
        COPY --from=build /a /a
        COPY --from=0 /a /a
        COPY --from=context /a /a
        ONBUILD COPY --chown=1:1 --from=busybox:1<+> /a /a
        RUN --mount=type=bind,from=tool:2<+>,target=/t python3 <<-'EOF'
        from os
        EOF
        RUN echo \\
        FROM here
        # docker-digest: ignore
        FROM \\
          exempt:1
        """
            .replace("\n", "\r\n");
    String before = dockerfile.replace("<@>", "@OLD").replaceAll("<[:a-z]*\\+>", "");
    String after = dockerfile.replace("<@>", "@NEW").replaceAll("<([:a-z]*)\\+>", "$1@NEW");

    Sample sample = new Sample("Dockerfile", before);

    assertThat(sample.pinned()).isEqualTo(after);
    assertThat(sample.findings()).noneMatch(finding -> finding.contains("skipped"));
  }

  @Test
  void listsWhatItCannotResolve() {
    Sample sample =
        new Sample(
            "web.Dockerfile.j2",
            "# escape=`\n"
                + "FROM a:${TAG}\n"
                + "FROM {{ base }} AS b\n"
                + "FROM ngi`\n"
                + "nx:1\n"
                + "RUN pull `\n"
                + " c:1@OLD\n"
                + "FROM d@OLD\n"
                + "FROM e:1 AS f g\n"
                + "FROM\u00a0h:1");

    assertThat(sample.findings())
        .containsExactly(
            "2 skipped: it contains a variable or a template",
            "3 skipped: it contains a variable or a template",
            "4 skipped: it is not an image reference",
            "7 skipped: it is part of a longer text",
            "8 skipped: it has no tag to follow",
            "9 skipped: FROM takes one image, and then at most AS and a name",
            "10 skipped: the space after FROM is not a plain one");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"dockerfile.py", "Dockerfile.md", "Dockerfile.dockerignore", "Dockerfile.d/notes"})
  void otherFilesWithSuchANameAreNotRead(String name) {
    assertThat(FileKind.of(name)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"web.DOCKERFILE", "site.PP", "a.YML", "web.CONTAINER"})
  void anExtensionMayBeInCapitals(String name) {
    assertThat(FileKind.of(name)).isPresent().isEqualTo(FileKind.of(name.toLowerCase(Locale.ROOT)));
  }
}
