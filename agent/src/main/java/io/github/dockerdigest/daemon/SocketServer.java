package io.github.dockerdigest.daemon;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.api.RpcServer;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.base.Threads;
import java.io.IOException;
import java.net.ConnectException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileOwnerAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import jdk.net.ExtendedSocketOptions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Unix socket. Each client has its own thread, so a slow client does not delay the others. */
final class SocketServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SocketServer.class);
  private static final String OWN_USER = System.getProperty("user.name");
  private static final int CLIENT_LIMIT = 64;

  /** Long, as a Puppet run sends nothing between its facts and its first image. */
  private static final Duration IDLE_TIMEOUT = Duration.ofHours(1);

  private static final Duration RETRY_DELAY = Duration.ofMillis(100);

  private final Path path;
  private final String user;
  private final ServerSocketChannel server;
  private final Supplier<RpcServer> handlers;
  private final Set<SocketClient> clients = ConcurrentHashMap.newKeySet();

  private SocketServer(
      Path path, String user, ServerSocketChannel server, Supplier<RpcServer> handlers) {
    this.path = path;
    this.user = user;
    this.server = server;
    this.handlers = handlers;
  }

  static SocketServer open(Path path, Supplier<RpcServer> handlers) {
    return open(path, OWN_USER, handlers);
  }

  /** Opens the socket for {@code user}, root and the agent's own user. */
  static SocketServer open(Path path, String user, Supplier<RpcServer> handlers) {
    try {
      Files.createDirectories(requireNonNull(path.toAbsolutePath().getParent()));
      removeStaleSocket(path);
      ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
      server.bind(UnixDomainSocketAddress.of(path), CLIENT_LIMIT);
      Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rw-------"));
      if (!user.equals(OWN_USER)) {
        Files.getFileAttributeView(path, FileOwnerAttributeView.class, LinkOption.NOFOLLOW_LINKS)
            .setOwner(principal(user));
      }
      SocketServer opened = new SocketServer(path, user, server, handlers);
      Threads.daemon(opened::accept).start();
      return opened;
    } catch (IOException e) {
      throw new AgentException(
          ErrorCode.LISTEN_FAILED,
          "could not listen on " + path + ": " + Text.cause(e) + "; choose another --socket",
          e);
    }
  }

  /** Only root can make another user the owner of a socket. */
  static boolean canServe(String user) {
    try {
      return user.equals(OWN_USER) || (Environment.isRoot() && principal(user) != null);
    } catch (IOException noSuchUser) {
      return false;
    }
  }

  void dropIdleClients() {
    clients.stream()
        .filter(client -> client.idle().compareTo(IDLE_TIMEOUT) > 0)
        .forEach(SocketClient::close);
  }

  /** Existing connections stay open. */
  void stopListening() {
    try {
      if (server.isOpen()) {
        Files.deleteIfExists(path);
        server.close();
      }
    } catch (IOException e) {
      LOG.warn("could not remove {}: {}", path, Text.cause(e));
    }
  }

  @Override
  public void close() {
    stopListening();
    clients.forEach(SocketClient::close);
  }

  private void accept() {
    while (server.isOpen()) {
      try {
        SocketChannel channel = server.accept();
        SocketClient client = new SocketClient(channel);
        if (isTrusted(channel) && freeSlot()) {
          clients.add(client);
          Threads.daemon(() -> serve(client)).start();
        } else {
          client.close();
        }
      } catch (IOException e) {
        Deadline.after(RETRY_DELAY).sleep(RETRY_DELAY);
      }
    }
  }

  private void serve(SocketClient client) {
    try (client) {
      handlers.get().serve(client.input(), client.output());
    } catch (IOException e) {
      LOG.debug("a client disconnected: {}", Text.cause(e));
    } finally {
      clients.remove(client);
    }
  }

  /** The file's mode is not enough, as it can only be set after the socket exists. */
  private boolean isTrusted(SocketChannel channel) {
    try {
      String peer = channel.getOption(ExtendedSocketOptions.SO_PEERCRED).user().getName();
      return peer.equals("root") || peer.equals(OWN_USER) || peer.equals(user);
    } catch (IOException e) {
      return false;
    }
  }

  /** At the client limit, disconnects the client that has been idle longest. */
  private boolean freeSlot() {
    if (clients.size() < CLIENT_LIMIT) {
      return true;
    }
    Optional<SocketClient> idlest =
        clients.stream()
            .max(Comparator.comparing(SocketClient::idle))
            .filter(client -> !client.idle().isZero());
    idlest.ifPresent(clients::remove);
    idlest.ifPresent(SocketClient::close);
    return idlest.isPresent();
  }

  private static UserPrincipal principal(String user) throws IOException {
    return FileSystems.getDefault().getUserPrincipalLookupService().lookupPrincipalByName(user);
  }

  private static void removeStaleSocket(Path path) throws IOException {
    if (!Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
      return;
    }
    if (!Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS)
        .isOther()) {
      throw new IOException("it exists, and is not a socket");
    }
    try {
      SocketChannel.open(UnixDomainSocketAddress.of(path)).close();
    } catch (ConnectException nobodyListens) {
      Files.delete(path);
      return;
    }
    throw new IOException("another agent is serving it");
  }
}
