package io.github.dockerdigest.auth;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.SmallFiles;
import io.github.dockerdigest.base.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;

/**
 * The CAs and client certificates for one server. Only {@link #context} and the trust managers load
 * the JDK's TLS classes, which is slow.
 */
public record TlsFiles(List<Path> authorities, List<ClientPair> clients) {
  /** A client certificate and its key. */
  public record ClientPair(Path certificate, Path key) {}

  /**
   * Finds each {@code *.crt}, and each pair of {@code *.cert} and {@code *.key}. See
   * https://docs.docker.com/engine/security/certificates/
   */
  public static TlsFiles inCertsDirectories(List<Path> directories) {
    List<Path> files =
        directories.stream().flatMap(each -> SmallFiles.list(each).stream()).toList();
    return new TlsFiles(
        files.stream().filter(file -> file.toString().endsWith(".crt")).toList(),
        files.stream()
            .map(Path::toString)
            .filter(file -> file.endsWith(".cert") || file.endsWith(".key"))
            .map(file -> file.substring(0, file.lastIndexOf('.')))
            .distinct()
            .map(stem -> pair(Path.of(stem + ".cert"), Path.of(stem + ".key")))
            .toList());
  }

  /** Finds an engine's {@code ca.pem}, {@code cert.pem} and {@code key.pem}, if they exist. */
  public static TlsFiles inEngineDirectory(Path directory) {
    Path certificate = directory.resolve("cert.pem");
    Path key = directory.resolve("key.pem");
    return new TlsFiles(
        Stream.of(directory.resolve("ca.pem")).filter(Files::exists).toList(),
        Files.exists(certificate) || Files.exists(key)
            ? List.of(pair(certificate, key))
            : List.of());
  }

  public TlsFiles and(TlsFiles more) {
    return new TlsFiles(
        Stream.concat(authorities.stream(), more.authorities.stream()).toList(),
        Stream.concat(clients.stream(), more.clients.stream()).toList());
  }

  public boolean isEmpty() {
    return authorities.isEmpty() && clients.isEmpty();
  }

  /** Trusts these CAs and the system's, as Docker does for a registry. */
  public TrustManagers addedTo(TrustManagers system) {
    return authorities.isEmpty() ? system : trustManager().or(system);
  }

  /** Trusts only these CAs, or the system's if there are none, as Docker does for an engine. */
  public TrustManagers insteadOf(TrustManagers system) {
    return authorities.isEmpty() ? system : trustManager();
  }

  /** A context that verifies servers with {@code trusted} and offers the client certificates. */
  public SSLContext context(TrustManagers trusted) {
    try {
      KeyStore store = emptyStore();
      char[] noPassword = {};
      for (ClientPair client : clients) {
        List<Certificate> chain = certificates(client.certificate());
        store.setKeyEntry(
            "client" + store.size(),
            Pem.privateKey(client.key(), chain.get(0).getPublicKey()),
            noPassword,
            chain.toArray(Certificate[]::new));
      }
      KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
      keys.init(store, noPassword);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), new TrustManager[] {trusted}, null);
      return context;
    } catch (GeneralSecurityException | IOException e) {
      throw new AgentException(
          ErrorCode.INVALID_TLS_FILE, "cannot set up TLS: " + Text.cause(e), e);
    }
  }

  /** JKS, because PKCS#12 would spend time on encrypting keys that never leave memory. */
  static KeyStore emptyStore() throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    return store;
  }

  private TrustManagers trustManager() {
    return TrustManagers.of(
        authorities.stream().flatMap(file -> certificates(file).stream()).toList());
  }

  private static List<Certificate> certificates(Path file) {
    List<Certificate> certificates = Pem.certificates(file);
    if (certificates.isEmpty()) {
      throw new AgentException(
          ErrorCode.INVALID_TLS_FILE,
          file + " contains no PEM certificate; `openssl x509` converts other forms");
    }
    return certificates;
  }

  private static ClientPair pair(Path certificate, Path key) {
    for (Path file : List.of(certificate, key)) {
      if (!Files.exists(file)) {
        throw new AgentException(
            ErrorCode.INVALID_TLS_FILE,
            "%s is missing; a client certificate needs both %s and %s"
                .formatted(file, certificate.getFileName(), key.getFileName()));
      }
    }
    return new ClientPair(certificate, key);
  }
}
