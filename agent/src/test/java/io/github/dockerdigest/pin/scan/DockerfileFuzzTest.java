package io.github.dockerdigest.pin.scan;

class DockerfileFuzzTest extends PinFuzzTest {
  DockerfileFuzzTest() {
    super(
        FileKind.DOCKERFILE,
        """
        # syntax=a/b:1@OLD
        ARG BASE="debian:12@OLD"
        FROM --platform=$A golang \\
          AS build
        FROM ${BASE}
        # docker-digest: track=patch
        FROM a:${TAG:-1.2}
        COPY --from=a:1 /a /b
        """,
        """
        # escape=`
        FROM {{ a }}
        ONBUILD RUN --mount=type=bind,from=a:1,target=/a <<-'EOF'
        FROM b:1
        EOF
        from "c:1" as d
        """);
  }
}
