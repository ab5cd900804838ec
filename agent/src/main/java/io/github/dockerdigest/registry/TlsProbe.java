package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.Deadline;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketException;
import java.nio.charset.StandardCharsets;
import okhttp3.HttpUrl;

/**
 * Tests whether a server supports TLS by sending a ClientHello on a plain socket. This saves a run
 * against an HTTP registry from loading the JDK's TLS classes, which takes longer than the rest of
 * the run.
 */
final class TlsProbe {
  private static final int ALERT = 0x15;
  private static final int HANDSHAKE = 0x16;

  /**
   * A TLS 1.2 ClientHello with one cipher suite. Its 32 random bytes look like the end of an HTTP
   * request, so that an HTTP server responds at once. See
   * https://www.rfc-editor.org/rfc/rfc5246#section-7.4.1.2
   */
  private static final byte[] CLIENT_HELLO =
      ("\026\003\001\000\055\001\000\000\051\003\003"
              + "docker-digest-tls / HTTP/1.1\r\n\r\n"
              + "\000\000\002\300\057\001\000")
          .getBytes(StandardCharsets.ISO_8859_1);

  /** The port is closed, or a firewall drops the packets. */
  static final class NoConnection extends IOException {
    private final IOException reason;

    NoConnection(IOException reason) {
      super(reason);
      this.reason = reason;
    }

    IOException reason() {
      return reason;
    }
  }

  private TlsProbe() {}

  /**
   * True only if the server sends something other than TLS. No response, or a closed connection,
   * does not count.
   */
  static boolean answersInPlainText(HttpUrl url, Deadline deadline) throws IOException {
    IOException failure = new ConnectException();
    for (InetAddress address : Hosts.lookUp(url.host(), deadline)) {
      try (Socket socket = new Socket(Proxy.NO_PROXY)) {
        connect(socket, new InetSocketAddress(address, url.port()), deadline);
        socket.setSoTimeout(Network.millis(deadline));
        return sendHello(socket);
      } catch (IOException e) {
        failure = e;
      }
    }
    throw failure;
  }

  private static void connect(Socket socket, InetSocketAddress server, Deadline deadline)
      throws NoConnection {
    try {
      socket.connect(server, Network.connectMillis(deadline));
    } catch (IOException e) {
      throw new NoConnection(e);
    }
  }

  private static boolean sendHello(Socket socket) throws IOException {
    try {
      socket.getOutputStream().write(CLIENT_HELLO);
      int first = socket.getInputStream().read();
      return first >= 0 && first != ALERT && first != HANDSHAKE;
    } catch (SocketException reset) {
      return false;
    }
  }
}
