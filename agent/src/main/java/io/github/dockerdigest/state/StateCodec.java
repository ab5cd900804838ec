package io.github.dockerdigest.state;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import java.io.IOException;

/** The format of every JSON file: an object with a {@code version} and a stored record's fields. */
final class StateCodec {
  static final int VERSION = 2;

  private StateCodec() {}

  static byte[] encode(Object stored) {
    ObjectNode fields = stored instanceof ObjectNode tree ? tree : Json.tree(stored);
    return Json.bytes(Json.object().put("version", VERSION).setAll(fields));
  }

  static <T> T decode(String name, byte[] bytes, Class<T> type) throws IOException {
    return Json.bind(fields(name, bytes), type);
  }

  /** Returns the fields in the current version's shape, whichever version wrote the file. */
  static ObjectNode fields(String name, byte[] bytes) throws IOException {
    if (!(Json.parse(bytes) instanceof ObjectNode tree)) {
      throw new IOException("not a JSON object");
    }
    int version = tree.path("version").asInt();
    tree.remove("version");
    return switch (version) {
      case 1 -> Version1.upgrade(name, bytes, tree);
      case VERSION -> tree;
      default ->
          throw version > VERSION
              ? new NewerVersionException(version)
              : new IOException("no version");
    };
  }

  /** The file is not damaged, and must be left for the release that wrote it. */
  static final class NewerVersionException extends IOException {
    NewerVersionException(int version) {
      super("it has format " + version + ", from a newer docker-digest");
    }
  }
}
