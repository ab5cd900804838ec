package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Text;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.ProtocolException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.util.Optional;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import okhttp3.HttpUrl;

/**
 * Turns an {@link IOException} into an error with a cause and a remedy.
 *
 * @param certs the server's directory in certs.d, for the remedy
 */
record NetworkErrors(HttpUrl url, Optional<ProxyServer> proxy, Path certs, Deadline deadline) {
  /** The connection ended in the middle of a body. */
  static final class TruncatedBody extends IOException {
    TruncatedBody(IOException cause) {
      super(cause);
    }
  }

  AgentException explain(IOException error) {
    String host = Hosts.of(url);
    String peer = proxy.map(ProxyServer::toString).orElse(host);
    String route = host + proxy.map(server -> " through " + server).orElse("");
    String message = String.valueOf(error.getMessage());
    if (error instanceof InterruptedIOException) {
      return new AgentException(
          ErrorCode.TIMEOUT,
          deadline.passed()
              ? "%s did not answer within %s; check the network, or raise --timeout"
                  .formatted(route, deadline)
              : "%s accepted no connection in time; check the firewall and HTTPS_PROXY"
                  .formatted(peer));
    }
    if (error instanceof TruncatedBody) {
      return new AgentException(
          ErrorCode.RESPONSE_TRUNCATED,
          "the response from " + route + " broke off; try again, and check any proxy in between");
    }
    if (error instanceof UnknownHostException) {
      return unreachable(
          "cannot resolve " + peer + "; check the name, the resolver and HTTPS_PROXY");
    }
    if (error instanceof ConnectException || error instanceof NoRouteToHostException) {
      return unreachable(
          "cannot connect to %s (%s); check that it runs and that the address is right"
              .formatted(peer, Text.cause(error)));
    }
    // Tinyproxy answers a wrong password with 401 instead of 407.
    if (message.contains("authenticate with proxy")
        || message.endsWith("CONNECT: 401")
        || message.matches("SOCKS.*(authentication failed|No acceptable methods)")) {
      return StatusErrors.proxyLogin(peer);
    }
    if (message.contains("response code for CONNECT")) {
      return tunnelRefused(peer, "HTTP " + message.replaceAll("[^0-9]", ""));
    }
    if (message.startsWith("SOCKS")) {
      return tunnelRefused(peer, Text.cause(error));
    }
    if (error instanceof TlsProxySockets.HandshakeFailed) {
      return new AgentException(
          ErrorCode.TLS,
          "TLS with %s failed (%s); add its CA to the system's, or write http:// if it has no TLS"
              .formatted(peer, Text.cause(error)));
    }
    if (error instanceof SSLException tls && !isConnectionClosed(tls)) {
      return explainTls(tls, host);
    }
    if (error instanceof ProtocolException || error.getCause() instanceof RuntimeException) {
      return new AgentException(
          ErrorCode.BAD_RESPONSE,
          route + " did not answer in valid HTTP; check the host and the port");
    }
    return new AgentException(
        ErrorCode.CONNECTION_LOST,
        "the connection to %s was lost (%s); try again, and check the server's log"
            .formatted(route, Text.cause(error)));
  }

  private AgentException tunnelRefused(String peer, String response) {
    return new AgentException(
        ErrorCode.PROXY_REFUSED,
        "%s would not connect to %s (%s); check its rules, or add the host to NO_PROXY"
            .formatted(peer, Hosts.of(url), response));
  }

  private AgentException explainTls(SSLException error, String host) {
    String message = String.valueOf(error.getMessage());
    if (message.matches("(?s).*[Uu]nrecognized (SSL message|record version).*")) {
      return new AgentException(
          ErrorCode.TLS_NOT_SUPPORTED,
          "%s does not speak TLS; give it a certificate, or pass --allow-insecure-registry %s"
              .formatted(host, host));
    }
    String reason;
    if (error instanceof SSLPeerUnverifiedException) {
      reason =
          "its certificate is for another name; use that name, or have %s added to it"
              .formatted(url.host());
    } else if (causedBy(error, CertificateExpiredException.class)
        || causedBy(error, CertificateNotYetValidException.class)) {
      reason =
          "its certificate is out of date (%s); renew it, or set this host's clock"
              .formatted(Text.cause(error));
    } else if (causedBy(error, CertificateException.class)) {
      reason = "no trusted CA signed its certificate; put the CA in " + certs.resolve("ca.crt");
    } else if (message.matches(".*(_certificate|certificate_|unknown_ca|handshake_failure).*")) {
      reason =
          "it refused the handshake (%s); if it requires a client certificate, put client.cert and client.key in %s"
              .formatted(Text.cause(error), certs);
    } else {
      reason = Text.cause(error) + "; check that the server offers TLS 1.2 or later";
    }
    return new AgentException(ErrorCode.TLS, "TLS with " + host + " failed: " + reason);
  }

  private static boolean isConnectionClosed(SSLException error) {
    return causedBy(error, SocketException.class) || causedBy(error, EOFException.class);
  }

  private static boolean causedBy(Throwable error, Class<? extends Throwable> kind) {
    return kind.isInstance(error) || (error.getCause() != null && causedBy(error.getCause(), kind));
  }

  private static AgentException unreachable(String message) {
    return new AgentException(ErrorCode.UNREACHABLE, message);
  }
}
