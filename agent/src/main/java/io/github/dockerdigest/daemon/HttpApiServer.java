package io.github.dockerdigest.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Text;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/** Serves {@code /healthz}, {@code /metrics} and {@code /webhook} until the process ends. */
final class HttpApiServer {
  private static final int THREADS = 16;
  private static final String PLAIN = "text/plain; charset=utf-8";

  /** An HTTP status and a plain-text body. */
  record Response(int status, String text) {}

  private final StatusCache statuses;
  private final Supplier<String> metrics;
  private final Webhook webhook;

  private HttpApiServer(StatusCache statuses, Supplier<String> metrics, Webhook webhook) {
    this.statuses = statuses;
    this.metrics = metrics;
    this.webhook = webhook;
  }

  static void open(
      InetSocketAddress address, StatusCache statuses, Supplier<String> metrics, Webhook webhook) {
    // The JDK's server reads its limits only from system properties. Times are in seconds.
    Map.of(
            "sun.net.httpserver.maxReqTime",
            "5",
            "sun.net.httpserver.maxRspTime",
            "10",
            "jdk.httpserver.maxConnections",
            "256")
        .forEach(System::setProperty);
    try {
      HttpServer server =
          HttpServer.create(new InetSocketAddress(address.getHostString(), address.getPort()), 0);
      server.createContext("/", new HttpApiServer(statuses, metrics, webhook)::handle);
      // Unlike a fixed pool, this one starts a thread only if none is idle, which saves memory.
      server.setExecutor(Executors.newWorkStealingPool(THREADS));
      server.start();
    } catch (IOException e) {
      throw new AgentException(
          ErrorCode.LISTEN_FAILED,
          "could not listen on %s:%d: %s; choose another --listen"
              .formatted(address.getHostString(), address.getPort(), Text.cause(e)),
          e);
    }
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().getPath();
      String allowed = path.equals("/webhook") ? "POST" : "GET, HEAD";
      Response response;
      if (!List.of("/healthz", "/metrics", "/webhook").contains(path)) {
        response = new Response(404, "the routes are /healthz, /metrics and /webhook\n");
      } else if (!List.of(allowed.split(", ")).contains(exchange.getRequestMethod())) {
        exchange.getResponseHeaders().set("Allow", allowed);
        response = new Response(405, "use " + allowed + "\n");
      } else {
        response = route(path, exchange);
      }
      byte[] body =
          exchange.getRequestMethod().equals("HEAD")
              ? new byte[0]
              : response.text().getBytes(UTF_8);
      exchange
          .getResponseHeaders()
          .set("Content-Type", path.equals("/metrics") ? PLAIN + "; version=0.0.4" : PLAIN);
      exchange.sendResponseHeaders(response.status(), body.length == 0 ? -1 : body.length);
      exchange.getResponseBody().write(body);
    }
  }

  /**
   * {@code /healthz} is 200 for a degraded agent too: a restart would not fix a failing registry.
   */
  private Response route(String path, HttpExchange exchange) throws IOException {
    return switch (path) {
      case "/healthz" ->
          new Response(200, statuses.snapshot().problems().isEmpty() ? "ok\n" : "degraded\n");
      case "/metrics" -> new Response(200, metrics.get());
      default -> webhook.receive(exchange);
    };
  }
}
