package io.github.dockerdigest.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.CRC32;

/**
 * The form of every JSON file: a version, a checksum of the bytes after it, and a record's fields.
 * The checksum catches damage that still parses, such as another container's name in the journal.
 */
final class Envelope {
  private static final int VERSION = 1;
  private static final int HEAD_LENGTH = head(new byte[0], 0).length;

  private Envelope() {}

  static byte[] seal(Object record) {
    byte[] object = Json.bytes(record);
    return ByteBuffer.allocate(HEAD_LENGTH + object.length - 1)
        .put(head(object, 1))
        .put(object, 1, object.length - 1)
        .array();
  }

  static <T> T open(Path file, byte[] bytes, Class<T> type) throws IOException {
    return Json.bind(fields(file, bytes), type);
  }

  /** An IOException means damage. A newer format is none, and is a {@link StateFailure}. */
  static ObjectNode fields(Path file, byte[] bytes) throws IOException {
    if (!(Json.parse(bytes) instanceof ObjectNode tree)) {
      throw new IOException("no object");
    }
    int version = tree.path("version").asInt();
    if (version > VERSION) {
      throw new StateFailure(
          "%s has format %d, from a newer docker-digest; upgrade this one, or use another --state-dir"
              .formatted(file, version),
          null);
    }
    if (bytes.length < HEAD_LENGTH
        || !Arrays.equals(Arrays.copyOf(bytes, HEAD_LENGTH), head(bytes, HEAD_LENGTH))) {
      throw new IOException("wrong checksum");
    }
    return tree.remove(List.of("version", "crc32"));
  }

  private static byte[] head(byte[] bytes, int fieldsStart) {
    CRC32 checksum = new CRC32();
    checksum.update(bytes, fieldsStart, bytes.length - fieldsStart);
    String hex = HexFormat.of().toHexDigits((int) checksum.getValue());
    return ("{\"version\":" + VERSION + ",\"crc32\":\"" + hex + "\",").getBytes(UTF_8);
  }
}
