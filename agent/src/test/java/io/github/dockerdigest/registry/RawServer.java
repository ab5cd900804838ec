package io.github.dockerdigest.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.lab.Unchecked;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import javax.net.ServerSocketFactory;

/** A TCP server for tests that need invalid HTTP or another protocol. */
public final class RawServer implements AutoCloseable {
  /** Serves one connection, which is closed afterwards. */
  public interface Handler {
    void serve(Socket client) throws Exception;
  }

  private final ExecutorService threads = Executors.newCachedThreadPool(Threads::daemon);
  private final ServerSocket listener;

  public RawServer(Handler handler) {
    this("127.0.0.1", 0, handler);
  }

  RawServer(String address, int port, Handler handler) {
    this(ServerSocketFactory.getDefault(), address, port, handler);
  }

  RawServer(ServerSocketFactory sockets, String address, int port, Handler handler) {
    listener =
        Unchecked.get(() -> sockets.createServerSocket(port, 256, InetAddress.getByName(address)));
    threads.submit(
        () -> {
          while (true) {
            Socket client = listener.accept();
            threads.submit(
                () -> {
                  try (client) {
                    handler.serve(client);
                  }
                  return null;
                });
          }
        });
  }

  /** Reads a request's lines up to the blank one. */
  static String head(Socket client) throws IOException {
    StringBuilder head = new StringBuilder();
    for (int next = 0; next >= 0 && head.indexOf("\r\n\r\n") < 0; head.append((char) next)) {
      next = client.getInputStream().read();
    }
    return head.toString();
  }

  /** Joins a client to the server at this {@code host:port} on loopback. */
  static void relay(Socket client, String host) throws IOException {
    int port = URI.create("//" + host).getPort();
    try (Socket server = new Socket(InetAddress.getLoopbackAddress(), port)) {
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
      Callable<Long> upstream = () -> client.getInputStream().transferTo(server.getOutputStream());
      Threads.daemon(new FutureTask<>(upstream)).start();
      server.getInputStream().transferTo(client.getOutputStream());
    }
  }

  static void write(Socket client, String text) throws IOException {
    client.getOutputStream().write(text.getBytes(UTF_8));
  }

  public String host() {
    return listener.getInetAddress().getHostAddress() + ":" + listener.getLocalPort();
  }

  @Override
  public void close() {
    Unchecked.run(listener::close);
    threads.shutdownNow();
  }
}
