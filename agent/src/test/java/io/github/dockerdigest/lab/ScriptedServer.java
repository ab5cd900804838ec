package io.github.dockerdigest.lab;

import io.github.dockerdigest.base.Threads;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Predicate;

/**
 * An HTTP server that records every request and answers from a script. Requests that match no rule
 * go to the real server behind it, if there is one.
 */
public final class ScriptedServer implements AutoCloseable {
  /** Answers a request. Throwing an IOException closes the connection. */
  public interface Handler {
    WireResponse answer(WireRequest request) throws IOException, InterruptedException;
  }

  private record Rule(Predicate<WireRequest> matches, Handler handler) {}

  private final ExecutorService threads = Executors.newCachedThreadPool(Threads::daemon);
  private final List<Rule> rules = new CopyOnWriteArrayList<>();
  private final List<WireRequest> requests = new CopyOnWriteArrayList<>();
  private final List<Throwable> scriptErrors = new CopyOnWriteArrayList<>();
  private final ServerSocketChannel listener;
  private final SocketAddress address;
  private final Handler behind;

  private ScriptedServer(StandardProtocolFamily family, SocketAddress wanted, Handler behind) {
    this.listener = Unchecked.get(() -> ServerSocketChannel.open(family).bind(wanted, 256));
    this.address = Unchecked.get(listener::getLocalAddress);
    this.behind = behind;
    threads.submit(this::accept);
  }

  public static ScriptedServer onLoopback(Handler behind) {
    return new ScriptedServer(
        StandardProtocolFamily.INET, new InetSocketAddress("127.0.0.1", 0), behind);
  }

  public static ScriptedServer onUnixSocket(Handler behind) {
    Path socket = Lab.directory("socket").resolve("sock");
    return new ScriptedServer(
        StandardProtocolFamily.UNIX, UnixDomainSocketAddress.of(socket), behind);
  }

  /** A handler that never answers. */
  public static WireResponse stall(WireRequest request) throws InterruptedException {
    new CountDownLatch(1).await();
    throw new AssertionError("nothing releases " + request);
  }

  /** A registry's {@code host:port}, or an engine's {@code DOCKER_HOST}. */
  public String host() {
    return address instanceof InetSocketAddress tcp
        ? "127.0.0.1:" + tcp.getPort()
        : "unix://" + address;
  }

  /** Handles requests whose whole {@link WireRequest#line} matches. The newest rule wins. */
  public ScriptedServer on(String regex, Handler handler) {
    return on(request -> request.line().matches(regex), handler);
  }

  public ScriptedServer on(Predicate<WireRequest> matches, Handler handler) {
    rules.add(0, new Rule(matches, handler));
    return this;
  }

  public void clearScript() {
    rules.clear();
  }

  /** The answer of the real server. */
  public WireResponse forward(WireRequest request) throws IOException, InterruptedException {
    return behind.answer(request);
  }

  public List<WireRequest> requests() {
    return List.copyOf(requests);
  }

  /** Frees the recorded requests, in a long test. */
  public void forgetRequests() {
    requests.clear();
  }

  /** The requests that arrived while {@code action} ran, in order. */
  public List<WireRequest> requestsDuring(Runnable action) {
    int before = requests.size();
    action.run();
    return requests.stream().skip(before).toList();
  }

  /** Refuses connections from now on, and fails the test if a handler threw. */
  @Override
  public void close() {
    Unchecked.run(listener::close);
    threads.shutdownNow();
    if (!scriptErrors.isEmpty()) {
      throw new AssertionError("a scripted handler failed", scriptErrors.get(0));
    }
  }

  private Void accept() throws IOException {
    while (true) {
      SocketChannel client = listener.accept();
      threads.submit(() -> serve(client));
    }
  }

  private Void serve(SocketChannel client) throws IOException, InterruptedException {
    try (client) {
      WireRequest request = Wire.receive(client);
      requests.add(request);
      Handler handler =
          rules.stream()
              .filter(rule -> rule.matches().test(request))
              .map(Rule::handler)
              .findFirst()
              .orElse(behind);
      Wire.reply(client, handler.answer(request));
    } catch (RuntimeException | AssertionError e) {
      if (listener.isOpen()) {
        scriptErrors.add(e);
      }
    }
    return null;
  }
}
