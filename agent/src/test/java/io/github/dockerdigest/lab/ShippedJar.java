package io.github.dockerdigest.lab;

import io.github.dockerdigest.base.Lazy;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Starts the jar that is shipped, from a class-data archive: the tests start it hundreds of times.
 */
final class ShippedJar {
  private static final Supplier<Path> ARCHIVE = Lazy.of(ShippedJar::makeArchive);

  private ShippedJar() {}

  static List<String> command(List<String> jvmFlags, String... arguments) {
    return java("-XX:SharedArchiveFile=" + ARCHIVE.get(), jvmFlags, arguments);
  }

  private static Path makeArchive() {
    Path home = Lab.directory("archive");
    Path archive = home.resolve("classes.jsa");
    try (TestRepository sample = new TestRepository(LabRegistry.shared());
        LabEngine engine = new LabEngine(ImageStore.CLASSIC)) {
      sample.push(sample.image("1"));
      List<String> sync =
          java(
              "-XX:ArchiveClassesAtExit=" + archive,
              List.of(),
              "sync",
              sample.latest(),
              "--state-dir=" + home.resolve("state"));
      new Child(sync, Map.of("DOCKER_HOST", engine.host())).finish().succeeds();
    }
    return archive;
  }

  private static List<String> java(String archive, List<String> jvmFlags, String... arguments) {
    return Stream.of(
            List.of(Path.of(System.getProperty("java.home"), "bin/java").toString()),
            List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xlog:disable", archive),
            jvmFlags,
            List.of("-jar", Lab.file("agent/target/docker-digest.jar").toString()),
            List.of(arguments))
        .flatMap(List::stream)
        .toList();
  }
}
