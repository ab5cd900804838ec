package io.github.dockerdigest.daemon;

import io.github.dockerdigest.base.Text;
import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection to the socket, with the time for which its client has been idle. */
final class SocketClient implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SocketClient.class);

  private final SocketChannel channel;
  private volatile OptionalLong waitingSince = OptionalLong.of(System.nanoTime());

  SocketClient(SocketChannel channel) {
    this.channel = channel;
  }

  /** Zero while the agent is working on a request. */
  Duration idle() {
    OptionalLong since = waitingSince;
    return since.isEmpty()
        ? Duration.ZERO
        : Duration.ofNanos(System.nanoTime() - since.getAsLong());
  }

  InputStream input() {
    return new FilterInputStream(Channels.newInputStream(channel)) {
      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        waitingSince = OptionalLong.of(System.nanoTime());
        int count = in.read(bytes, offset, length);
        waitingSince = OptionalLong.empty();
        return count;
      }
    };
  }

  OutputStream output() {
    return new FilterOutputStream(Channels.newOutputStream(channel)) {
      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        waitingSince = OptionalLong.of(System.nanoTime());
        out.write(bytes, offset, length);
      }
    };
  }

  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException e) {
      LOG.debug("closing a client: {}", Text.cause(e));
    }
  }
}
