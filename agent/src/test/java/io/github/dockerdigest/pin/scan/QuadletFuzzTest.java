package io.github.dockerdigest.pin.scan;

class QuadletFuzzTest extends PinFuzzTest {
  QuadletFuzzTest() {
    super(
        FileKind.QUADLET,
        """
        [Container]
        Image=docker.io/library/nginx
        Exec=a \\
        Image=b:1
        ; docker-digest: ignore
        Image=c:1
        """,
        """
        [Image]
        Image = "docker://a:1@OLD"
        AutoUpdate=registry
        [Volume]
        Image=a.image
        """);
  }
}
