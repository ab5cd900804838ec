package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.UnconnectedSockets;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketAddress;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/**
 * Sockets to an {@code https://} proxy. OkHttp does not support TLS to a proxy, so these sockets
 * add it transparently.
 */
final class TlsProxySockets extends UnconnectedSockets {
  /** The proxy's handshake failed, as opposed to that of the server behind it. */
  static final class HandshakeFailed extends IOException {
    HandshakeFailed(SSLException cause) {
      super(cause);
    }
  }

  private final ProxyServer proxy;
  private final SSLContext context;

  TlsProxySockets(ProxyServer proxy, SSLContext context) {
    this.proxy = proxy;
    this.context = context;
  }

  @Override
  public Socket createSocket() {
    return new Encrypted();
  }

  /** This object remains the TCP socket, so that closing it ends a stalled write. */
  private final class Encrypted extends Socket {
    private volatile @Nullable SSLSocket tls;

    Encrypted() {
      super(Proxy.NO_PROXY);
    }

    @Override
    public void connect(SocketAddress address, int timeoutMillis) throws IOException {
      super.connect(address, timeoutMillis);
      SSLSocket layer =
          (SSLSocket)
              context.getSocketFactory().createSocket(this, proxy.host(), proxy.port(), false);
      SSLParameters parameters = layer.getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      layer.setSSLParameters(parameters);
      int readTimeout = getSoTimeout();
      setSoTimeout(timeoutMillis);
      try {
        layer.startHandshake();
      } catch (SSLException e) {
        throw new HandshakeFailed(e);
      }
      setSoTimeout(readTimeout);
      tls = layer;
    }

    @Override
    public InputStream getInputStream() throws IOException {
      SSLSocket layer = tls;
      return layer == null ? super.getInputStream() : layer.getInputStream();
    }

    @Override
    public OutputStream getOutputStream() throws IOException {
      SSLSocket layer = tls;
      return layer == null ? super.getOutputStream() : layer.getOutputStream();
    }
  }
}
