package io.github.dockerdigest.engine;

import io.github.dockerdigest.base.UnconnectedSockets;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketImpl;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import javax.net.SocketFactory;

/**
 * A Unix socket as the {@link Socket} that OkHttp needs, which the JDK does not provide. See
 * https://openjdk.org/jeps/380
 *
 * <p>It has no timeouts. OkHttp closes it at a call's deadline, which ends any blocked operation.
 */
final class UnixSocket extends Socket {
  private final UnixDomainSocketAddress address;
  private final SocketChannel channel;

  private UnixSocket(UnixDomainSocketAddress address) throws IOException {
    super((SocketImpl) null);
    this.address = address;
    this.channel = SocketChannel.open(StandardProtocolFamily.UNIX);
  }

  static SocketFactory factory(String path) {
    return new UnconnectedSockets() {
      @Override
      public Socket createSocket() throws IOException {
        return new UnixSocket(UnixDomainSocketAddress.of(path));
      }
    };
  }

  @Override
  public void connect(SocketAddress ignored, int timeout) throws IOException {
    channel.connect(address);
  }

  @Override
  public InputStream getInputStream() {
    return Channels.newInputStream(channel);
  }

  @Override
  public OutputStream getOutputStream() {
    return Channels.newOutputStream(channel);
  }

  @Override
  public void setSoTimeout(int timeout) {}

  @Override
  public void shutdownInput() throws IOException {
    channel.shutdownInput();
  }

  @Override
  public void shutdownOutput() throws IOException {
    channel.shutdownOutput();
  }

  @Override
  public boolean isClosed() {
    return !channel.isOpen();
  }

  @Override
  public synchronized void close() throws IOException {
    channel.close();
  }
}
