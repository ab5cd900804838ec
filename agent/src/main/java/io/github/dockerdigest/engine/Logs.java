package io.github.dockerdigest.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.dockerdigest.base.Text;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;

/** Reads the end of a container's or a swarm task's output. */
final class Logs {
  private static final int LIMIT = 64 << 10;
  private static final int EXEC_LINES = 5;

  private Logs() {}

  static List<String> last(Api api, Call logs, int count, boolean terminal) {
    Call call = logs.query("stdout", true).query("stderr", true).query("tail", count);
    byte[] log = api.stream(call, body -> body.readNBytes(LIMIT));
    return new String(terminal ? log : unframe(log), UTF_8).lines().map(Text::printable).toList();
  }

  /** Reads the output to its end, as the command would otherwise block or get SIGPIPE. */
  static List<String> ofExec(Api api, Call start) {
    byte[] output =
        api.stream(
            start,
            body -> {
              byte[] first = body.readNBytes(LIMIT);
              body.transferTo(OutputStream.nullOutputStream());
              return first;
            });
    List<String> lines = new String(unframe(output), UTF_8).lines().map(Text::printable).toList();
    return lines.subList(Math.max(0, lines.size() - EXEC_LINES), lines.size());
  }

  /** Without a terminal, each chunk of output has an 8-byte header that ends with its length. */
  private static byte[] unframe(byte[] frames) {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    ByteBuffer rest = ByteBuffer.wrap(frames);
    while (rest.remaining() >= Long.BYTES) {
      int length = (int) Math.min(rest.getLong() & 0xffff_ffffL, rest.remaining());
      text.write(frames, rest.position(), length);
      rest.position(rest.position() + length);
    }
    return text.toByteArray();
  }
}
