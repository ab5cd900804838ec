package io.github.dockerdigest.engine;

import io.github.dockerdigest.base.Text;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import okio.Buffer;
import okio.BufferedSource;
import okio.Okio;

/** Reads the end of a container's or a swarm task's output. */
final class Logs {
  private static final int LIMIT = 64 << 10;
  private static final int EXEC_LINES = 5;

  private Logs() {}

  static List<String> last(Api api, Call logs, int count, boolean terminal) {
    Call call = logs.query("stdout", true).query("stderr", true).query("tail", count);
    return api.stream(call, body -> lastLines(body, terminal));
  }

  static List<String> ofExec(Api api, Call start) {
    List<String> lines = api.stream(start, body -> lastLines(body, false));
    return lines.subList(Math.max(0, lines.size() - EXEC_LINES), lines.size());
  }

  /** Without a terminal, each chunk of output has an 8-byte header that ends with its length. */
  private static List<String> lastLines(InputStream body, boolean terminal) throws IOException {
    BufferedSource source = Okio.buffer(Okio.source(body));
    Buffer tail = new Buffer();
    long left = terminal ? Long.MAX_VALUE : 0;
    while (source.request(left == 0 ? Long.BYTES : 1)) {
      if (left == 0) {
        left = source.readLong() & 0xffff_ffffL;
      } else {
        left -= source.read(tail, Math.min(left, LIMIT));
      }
      tail.skip(Math.max(0, tail.size() - LIMIT));
    }
    return tail.readUtf8().lines().map(Text::printable).toList();
  }
}
