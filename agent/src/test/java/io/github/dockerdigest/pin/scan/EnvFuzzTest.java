package io.github.dockerdigest.pin.scan;

import java.util.List;

class EnvFuzzTest extends PinFuzzTest {
  private static final SourceFile COMPOSE =
      new Sample("", "services: {a: {image: 'a:${TAG}'}, b: {image: $B}, c: {image: '$R/c:$C'}}")
          .source();

  EnvFuzzTest() {
    super(
        FileKind.ENV,
        """
        # docker-digest: track=minor
        TAG=1.2
        export B="b:1@OLD" # a
        R=r.example
        C='2@OLD'
        """,
        """
        KEY="a\\"
        IMAGE=a:1"
        DB_IMAGE = db
        DB_IMAGE_TAG=16.4
        WEB_IMAGE=${OTHER:-web:1}
        """);
  }

  @Override
  List<Occurrence> scan(SourceFile source) {
    return FileKind.ENV.scan(source, List.of(COMPOSE));
  }
}
