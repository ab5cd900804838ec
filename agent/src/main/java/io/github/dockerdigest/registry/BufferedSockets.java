package io.github.dockerdigest.registry;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import org.jspecify.annotations.Nullable;

/** Sockets for blobs. On a plain one, OkHttp makes a system call for every 8 KiB. */
final class BufferedSockets extends UnconnectedSockets {
  private static final int BUFFER = 128 << 10;

  @Override
  public Socket createSocket() {
    return new Buffered();
  }

  /** TLS asks for the streams again, and must get the same ones. */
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
