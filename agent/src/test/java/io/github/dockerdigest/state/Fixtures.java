package io.github.dockerdigest.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/**
 * The state directories in the test resources. Every later release must open them: never edit them.
 */
final class Fixtures {
  private Fixtures() {}

  /** The JSON files of a fixture and their copies, by name. */
  static Map<String, String> load(String fixture) {
    return read(Path.of("src/test/resources", fixture));
  }

  static Map<String, String> read(Path directory) {
    Map<String, String> files = new TreeMap<>();
    try (Stream<Path> all = Unchecked.get(() -> Files.walk(directory))) {
      all.filter(file -> file.getFileName().toString().contains(".json"))
          .forEach(
              file ->
                  files.put(
                      directory.relativize(file).toString(),
                      Unchecked.get(() -> Files.readString(file))));
    }
    return files;
  }

  static void write(Path directory, Map<String, String> files) {
    files.forEach((name, text) -> Lab.write(directory.resolve(name), text));
  }

  static State open(Path directory) {
    return new State(directory, Clock.systemUTC(), new RecordCache());
  }

  /** Corrects the checksum of a version 1 file whose fields a test has changed. */
  static String withChecksum(String file) {
    String fields = file.substring(file.indexOf("\",") + 2);
    CRC32 checksum = new CRC32();
    checksum.update(fields.getBytes(UTF_8));
    return Version1.PREFIX + HexFormat.of().toHexDigits((int) checksum.getValue()) + "\"," + fields;
  }
}
