package io.github.dockerdigest.workload;

import io.github.dockerdigest.auth.TrustManagers;
import io.github.dockerdigest.base.Durations;
import io.github.dockerdigest.base.Lazy;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.base.Version;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineRefusal;
import io.github.dockerdigest.engine.Exec;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.spec.Probe;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import okhttp3.ConnectionSpec;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;

/** Runs the user's HTTP, TCP or exec probe against a container, once. */
record Prober(Engine engine) {
  static final Duration TIMEOUT = Duration.ofSeconds(5);

  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(2);
  private static final int BODY_LIMIT = 1024;

  /** A closed port is refused at once, so these errors come from a firewall, the routes or DNS. */
  private static final Pattern UNREACHABLE =
      Pattern.compile(
          "(?i)connect timed out|no route to host|unreachable|not permitted|permission denied");

  private static final Supplier<OkHttpClient> PLAIN =
      Lazy.of(() -> client().connectionSpecs(List.of(ConnectionSpec.CLEARTEXT)).build());
  private static final Supplier<OkHttpClient> TLS = Lazy.of(Prober::tlsClient);

  ProbeResult run(Probe probe, Inspection container) {
    if (probe instanceof Probe.Exec exec) {
      return exec(container, exec.command(), TIMEOUT);
    }
    Probe.Network network = (Probe.Network) probe;
    Optional<InetSocketAddress> address =
        network.host().isEmpty()
            ? new ProbeAddress(engine).of(container, network.port())
            : Optional.of(new InetSocketAddress(network.host(), network.port()));
    if (address.filter(found -> !found.isUnresolved()).isEmpty()) {
      return ProbeResult.unknown(
          new OwnContainer(engine).find().isPresent()
              ? "the agent's container is on none of its networks; connect it, or use an exec probe"
              : "this host has no address for it; publish the port, or use an exec probe");
    }
    try {
      return network.scheme().equals("tcp") ? connect(address.get()) : get(network, address.get());
    } catch (IOException e) {
      String cause = Text.cause(e);
      return UNREACHABLE.matcher(cause).find()
          ? ProbeResult.unknown(cause)
          : ProbeResult.failed("no answer", List.of(cause));
    }
  }

  ProbeResult exec(Inspection container, List<String> command, Duration timeout) {
    Exec exec;
    try {
      exec = engine.containers().exec(container, command, Map.of(), timeout);
    } catch (EngineRefusal refusal) {
      return ProbeResult.unknown(refusal.reason());
    }
    if (exec.didNotStart()) {
      return ProbeResult.unknown("the container could not start its command");
    }
    if (exec.status().isEmpty()) {
      return ProbeResult.failed("no result within " + Durations.format(timeout), exec.output());
    }
    int status = exec.status().getAsInt();
    return status == 0
        ? ProbeResult.PASSED
        : ProbeResult.failed("exit status " + status, exec.output());
  }

  private static ProbeResult connect(InetSocketAddress address) throws IOException {
    try (Socket socket = new Socket(Proxy.NO_PROXY)) {
      socket.connect(address, (int) CONNECT_TIMEOUT.toMillis());
      return ProbeResult.PASSED;
    }
  }

  private static ProbeResult get(Probe.Network probe, InetSocketAddress address)
      throws IOException {
    HttpUrl root =
        new HttpUrl.Builder()
            .scheme(probe.scheme())
            .host(address.getHostString())
            .port(address.getPort())
            .build();
    Request request =
        new Request.Builder()
            .url(root.toString() + probe.path().replaceFirst("^/", ""))
            .header("Connection", "close")
            .header("User-Agent", "docker-digest/" + Version.NUMBER)
            .build();
    try (Response response = (root.isHttps() ? TLS : PLAIN).get().newCall(request).execute()) {
      return response.code() >= 200 && response.code() < 400
          ? ProbeResult.PASSED
          : ProbeResult.failed(
              "HTTP " + response.code(),
              List.of(Text.printable(response.peekBody(BODY_LIMIT).string())));
    }
  }

  private static OkHttpClient.Builder client() {
    return new OkHttpClient.Builder()
        .proxy(Proxy.NO_PROXY)
        .followRedirects(false)
        .retryOnConnectionFailure(false)
        .connectTimeout(CONNECT_TIMEOUT)
        .callTimeout(TIMEOUT);
  }

  /**
   * No certificate names a container's address, and a probe sends no secret, so any certificate is
   * accepted.
   */
  private static OkHttpClient tlsClient() {
    try {
      SSLContext tls = SSLContext.getInstance("TLS");
      tls.init(null, new TrustManager[] {TrustManagers.unverified()}, null);
      return client()
          .sslSocketFactory(tls.getSocketFactory(), TrustManagers.unverified())
          .hostnameVerifier((host, session) -> true)
          .build();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
