package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.UnconnectedSockets;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import org.jspecify.annotations.Nullable;

/** Buffered sockets for blobs. Without a buffer, OkHttp makes a system call for every 8 KiB. */
final class BufferedSockets extends UnconnectedSockets {
  private static final int BUFFER = 128 << 10;

  @Override
  public Socket createSocket() {
    return new Buffered();
  }

  /** The TLS layer requests the streams again, and must get the same instances. */
  private static final class Buffered extends Socket {
    private @Nullable InputStream input;
    private @Nullable OutputStream output;

    @Override
    public synchronized InputStream getInputStream() throws IOException {
      if (input == null) {
        input = new BufferedInputStream(super.getInputStream(), BUFFER);
      }
      return input;
    }

    @Override
    public synchronized OutputStream getOutputStream() throws IOException {
      if (output == null) {
        output = new BufferedOutputStream(super.getOutputStream(), BUFFER);
      }
      return output;
    }
  }
}
