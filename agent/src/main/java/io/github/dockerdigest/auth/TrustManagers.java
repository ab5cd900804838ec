package io.github.dockerdigest.auth;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.SingleFlight;
import io.github.dockerdigest.base.SmallFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/** Verifies server certificates. */
public final class TrustManagers implements X509TrustManager {
  /** Where Debian, Red Hat, SUSE and Alpine keep the roots that Docker trusts. */
  private static final List<String> SYSTEM_BUNDLES =
      List.of(
          "/etc/ssl/certs/ca-certificates.crt",
          "/etc/pki/tls/certs/ca-bundle.crt",
          "/etc/ssl/ca-bundle.pem",
          "/etc/ssl/cert.pem");

  /**
   * Go, and so Docker, also trusts each file in these directories. See crypto/x509/root_linux.go.
   */
  private static final String SYSTEM_DIRECTORIES = "/etc/ssl/certs:/etc/pki/tls/certs";

  private interface Check {
    void accept(X509Certificate[] chain, String authType) throws CertificateException;
  }

  private final Check check;

  private TrustManagers(Check check) {
    this.check = check;
  }

  /** Accepts any certificate. Only for a server that the user has listed as insecure. */
  public static TrustManagers unverified() {
    return new TrustManagers((chain, authType) -> {});
  }

  static TrustManagers of(List<Certificate> roots) {
    return new TrustManagers(manager(roots)::checkServerTrusted);
  }

  /** The system's roots. The directories mostly repeat the bundle, so they are read last. */
  public static TrustManagers system(Environment environment) {
    return lazily(() -> inBundle(environment)).or(lazily(() -> inDirectories(environment)));
  }

  /** There are over a hundred roots, so they are read at the first handshake that needs them. */
  private static TrustManagers lazily(Supplier<X509TrustManager> read) {
    SingleFlight<X509TrustManager> roots =
        new SingleFlight<>("the system's certificate authorities");
    return new TrustManagers(
        (chain, authType) ->
            roots
                .get(Deadline.after(Duration.ofSeconds(30)), read)
                .checkServerTrusted(chain, authType));
  }

  /**
   * Accepts a certificate if either trust manager does. If both reject it, the error comes from
   * this trust manager, which has the user's own CAs.
   */
  TrustManagers or(TrustManagers others) {
    return new TrustManagers(
        (chain, authType) -> {
          try {
            check.accept(chain, authType);
          } catch (CertificateException rejection) {
            try {
              others.check.accept(chain, authType);
            } catch (CertificateException e) {
              throw rejection;
            }
          }
        });
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    check.accept(chain, authType);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    throw new CertificateException("the agent accepts no TLS clients");
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return new X509Certificate[0];
  }

  private static X509TrustManager inBundle(Environment environment) {
    return manager(bundle(environment).map(Pem::certificates).orElse(List.of()));
  }

  private static Optional<Path> bundle(Environment environment) {
    return Stream.concat(environment.get("SSL_CERT_FILE").stream(), SYSTEM_BUNDLES.stream())
        .map(Path::of)
        .filter(Files::isReadable)
        .findFirst();
  }

  private static X509TrustManager inDirectories(Environment environment) {
    List<Certificate> roots =
        Stream.of(environment.get("SSL_CERT_DIR").orElse(SYSTEM_DIRECTORIES).split(":", -1))
            .filter(directory -> !directory.isEmpty())
            .flatMap(directory -> SmallFiles.list(Path.of(directory)).stream())
            .flatMap(TrustManagers::certificatesIfReadable)
            .distinct()
            .toList();
    return roots.isEmpty() ? inBundle(environment) : manager(roots);
  }

  /** Such a directory also contains subdirectories, dangling links and other users' keys. */
  private static Stream<Certificate> certificatesIfReadable(Path file) {
    try {
      return Pem.certificates(file).stream();
    } catch (AgentException unreadable) {
      return Stream.empty();
    }
  }

  /** Uses the JVM's own roots if none are given. */
  private static X509TrustManager manager(List<Certificate> roots) {
    try {
      KeyStore store = TlsFiles.emptyStore();
      for (Certificate root : roots) {
        store.setCertificateEntry("root" + store.size(), root);
      }
      TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
      factory.init(roots.isEmpty() ? null : store);
      return (X509TrustManager) factory.getTrustManagers()[0];
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException(e);
    }
  }
}
