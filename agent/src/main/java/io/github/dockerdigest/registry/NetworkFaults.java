package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorKind;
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

/** Says why a server gave no answer, and what to do about it. */
record NetworkFaults(HttpUrl url, Optional<ProxyServer> proxy, Path certs, Deadline deadline) {
  /** A fault that another try may not meet. */
  static class Passing extends AgentException {
    Passing(ErrorKind kind, String message) {
      super(kind, message);
    }
  }

  /** The server answered a TLS greeting with something else. */
  static final class NotTls extends AgentException {
    NotTls(String message) {
      super(ErrorKind.TLS, message);
    }
  }

  /** The proxy could not, or would not, connect to the server. */
  static final class NoTunnel extends AgentException {
    NoTunnel(String message) {
      super(ErrorKind.UNREACHABLE, message);
    }
  }

  /** The connection ended in the middle of a body. */
  static final class CutShort extends IOException {
    CutShort(IOException cause) {
      super(cause);
    }
  }

  AgentException explain(IOException fault) {
    String host = Hosts.of(url);
    String peer = proxy.map(ProxyServer::toString).orElse(host);
    String route = host + proxy.map(server -> " through " + server).orElse("");
    String said = String.valueOf(fault.getMessage());
    if (fault instanceof InterruptedIOException) {
      return new AgentException(
          ErrorKind.TIMEOUT,
          deadline.passed()
              ? "%s did not answer within %s; check the network, or raise --timeout"
                  .formatted(route, deadline)
              : "%s accepted no connection in time; check the firewall and HTTPS_PROXY"
                  .formatted(peer));
    }
    if (fault instanceof CutShort) {
      return new Passing(
          ErrorKind.BAD_RESPONSE,
          "the answer of " + route + " broke off; try again, and check any proxy in between");
    }
    if (fault instanceof UnknownHostException) {
      return unreachable(
          "DNS does not know " + peer + "; check the name, the resolver and HTTPS_PROXY");
    }
    if (fault instanceof ConnectException || fault instanceof NoRouteToHostException) {
      return unreachable(
          "cannot connect to %s (%s); check that it runs and that the address is right"
              .formatted(peer, Text.cause(fault)));
    }
    // Tinyproxy answers a wrong password with 401 instead of 407.
    if (said.contains("authenticate with proxy")
        || said.endsWith("CONNECT: 401")
        || said.matches("SOCKS.*(authentication failed|No acceptable methods)")) {
      return Statuses.proxyLogin(peer);
    }
    if (said.contains("response code for CONNECT")) {
      return noTunnel(peer, "HTTP " + said.replaceAll("[^0-9]", ""));
    }
    if (said.startsWith("SOCKS")) {
      return noTunnel(peer, Text.cause(fault));
    }
    if (fault instanceof TlsProxySockets.HandshakeFailed) {
      return new AgentException(
          ErrorKind.TLS,
          "TLS with %s failed (%s); add its CA to the system's, or write http:// if it has no TLS"
              .formatted(peer, Text.cause(fault)));
    }
    if (fault instanceof SSLException tls && !isHangUp(tls)) {
      return explainTls(tls, host);
    }
    if (fault instanceof ProtocolException || fault.getCause() instanceof RuntimeException) {
      return new AgentException(
          ErrorKind.BAD_RESPONSE,
          route + " did not answer in valid HTTP; check the host and the port");
    }
    return new Passing(
        ErrorKind.UNREACHABLE,
        "the connection to %s was lost (%s); try again, and check the server's log"
            .formatted(route, Text.cause(fault)));
  }

  private AgentException noTunnel(String peer, String answer) {
    return new NoTunnel(
        "%s would not connect to %s (%s); check its rules, or add the host to NO_PROXY"
            .formatted(peer, Hosts.of(url), answer));
  }

  private AgentException explainTls(SSLException fault, String host) {
    String said = String.valueOf(fault.getMessage());
    if (said.matches("(?s).*[Uu]nrecognized (SSL message|record version).*")) {
      return new NotTls(
          "%s does not speak TLS; give it a certificate, or pass --allow-insecure-registry %s"
              .formatted(host, host));
    }
    String why;
    if (fault instanceof SSLPeerUnverifiedException) {
      why =
          "its certificate is for another name; use that name, or have %s added to it"
              .formatted(url.host());
    } else if (causedBy(fault, CertificateExpiredException.class)
        || causedBy(fault, CertificateNotYetValidException.class)) {
      why =
          "its certificate is out of date (%s); renew it, or set this host's clock"
              .formatted(Text.cause(fault));
    } else if (causedBy(fault, CertificateException.class)) {
      why = "no trusted CA signed its certificate; put the CA in " + certs.resolve("ca.crt");
    } else if (said.matches(".*(_certificate|certificate_|unknown_ca|handshake_failure).*")) {
      why =
          "it refused the handshake (%s); if it wants a client certificate, put client.cert and client.key in %s"
              .formatted(Text.cause(fault), certs);
    } else {
      why = Text.cause(fault) + "; check that the server offers TLS 1.2 or later";
    }
    return new AgentException(ErrorKind.TLS, "TLS with " + host + " failed: " + why);
  }

  private static boolean isHangUp(SSLException fault) {
    return causedBy(fault, SocketException.class) || causedBy(fault, EOFException.class);
  }

  private static boolean causedBy(Throwable fault, Class<? extends Throwable> kind) {
    return kind.isInstance(fault) || (fault.getCause() != null && causedBy(fault.getCause(), kind));
  }

  private static AgentException unreachable(String message) {
    return new AgentException(ErrorKind.UNREACHABLE, message);
  }
}
