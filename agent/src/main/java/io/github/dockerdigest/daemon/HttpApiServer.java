package io.github.dockerdigest.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.base.Threads;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** {@code /healthz}, {@code /metrics} and {@code /webhook}. It lasts as long as the process. */
final class HttpApiServer {
  private static final int THREADS = 16;
  private static final String PLAIN = "text/plain; charset=utf-8";

  /** A status, and a few words for whoever reads the sender's log. */
  record Answer(int status, String text) {}

  private final StatusCache board;
  private final Supplier<String> metrics;
  private final Webhook webhook;

  private HttpApiServer(StatusCache board, Supplier<String> metrics, Webhook webhook) {
    this.board = board;
    this.metrics = metrics;
    this.webhook = webhook;
  }

  static void open(
      InetSocketAddress address, StatusCache board, Supplier<String> metrics, Webhook webhook) {
    // The JDK's server takes its limits from properties alone. Times are in seconds.
    Map.of(
            "sun.net.httpserver.maxReqTime",
            "5",
            "sun.net.httpserver.maxRspTime",
            "10",
            "jdk.httpserver.maxConnections",
            "256")
        .forEach(System::setProperty);
    ThreadPoolExecutor threads =
        new ThreadPoolExecutor(
            THREADS, THREADS, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>(), Threads::daemon);
    threads.allowCoreThreadTimeOut(true);
    try {
      HttpServer server =
          HttpServer.create(new InetSocketAddress(address.getHostString(), address.getPort()), 0);
      server.createContext("/", new HttpApiServer(board, metrics, webhook)::handle);
      server.setExecutor(threads);
      server.start();
    } catch (IOException e) {
      throw new AgentException(
          ErrorKind.CONFIG,
          "could not listen on %s:%d: %s; choose another --listen"
              .formatted(address.getHostString(), address.getPort(), Text.cause(e)),
          e);
    }
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().getPath();
      String allowed = path.equals("/webhook") ? "POST" : "GET, HEAD";
      Answer answer;
      if (!List.of("/healthz", "/metrics", "/webhook").contains(path)) {
        answer = new Answer(404, "the routes are /healthz, /metrics and /webhook\n");
      } else if (!List.of(allowed.split(", ")).contains(exchange.getRequestMethod())) {
        exchange.getResponseHeaders().set("Allow", allowed);
        answer = new Answer(405, "use " + allowed + "\n");
      } else {
        answer = answer(path, exchange);
      }
      byte[] body =
          exchange.getRequestMethod().equals("HEAD") ? new byte[0] : answer.text().getBytes(UTF_8);
      exchange
          .getResponseHeaders()
          .set("Content-Type", path.equals("/metrics") ? PLAIN + "; version=0.0.4" : PLAIN);
      exchange.sendResponseHeaders(answer.status(), body.length == 0 ? -1 : body.length);
      exchange.getResponseBody().write(body);
    }
  }

  /** A degraded agent is alive: restarting it would not bring a registry back. */
  private Answer answer(String path, HttpExchange exchange) throws IOException {
    return switch (path) {
      case "/healthz" ->
          new Answer(200, board.snapshot().problems().isEmpty() ? "ok\n" : "degraded\n");
      case "/metrics" -> new Answer(200, metrics.get());
      default -> webhook.receive(exchange);
    };
  }
}
