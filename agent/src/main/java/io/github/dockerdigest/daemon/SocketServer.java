package io.github.dockerdigest.daemon;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.api.RpcServer;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.ErrorKind;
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

/** The unix socket. Each client has a thread, so one that is slow delays no other. */
final class SocketServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SocketServer.class);
  private static final String OWN_USER = System.getProperty("user.name");
  private static final int MOST_CLIENTS = 64;

  /** A Puppet run is silent between its facts and its first image. */
  private static final Duration LONGEST_IDLE = Duration.ofHours(1);

  private static final Duration PAUSE = Duration.ofMillis(100);

  private final Path path;
  private final String user;
  private final ServerSocketChannel server;
  private final Supplier<RpcServer> dialogues;
  private final Set<SocketClient> clients = ConcurrentHashMap.newKeySet();

  private SocketServer(
      Path path, String user, ServerSocketChannel server, Supplier<RpcServer> dialogues) {
    this.path = path;
    this.user = user;
    this.server = server;
    this.dialogues = dialogues;
  }

  static SocketServer open(Path path, Supplier<RpcServer> dialogues) {
    return open(path, OWN_USER, dialogues);
  }

  /** Root and the agent's own user are let in too. */
  static SocketServer open(Path path, String user, Supplier<RpcServer> dialogues) {
    try {
      Files.createDirectories(requireNonNull(path.toAbsolutePath().getParent()));
      clearStale(path);
      ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
      server.bind(UnixDomainSocketAddress.of(path), MOST_CLIENTS);
      Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rw-------"));
      if (!user.equals(OWN_USER)) {
        Files.getFileAttributeView(path, FileOwnerAttributeView.class, LinkOption.NOFOLLOW_LINKS)
            .setOwner(principal(user));
      }
      SocketServer door = new SocketServer(path, user, server, dialogues);
      Threads.daemon(door::accept).start();
      return door;
    } catch (IOException e) {
      throw new AgentException(
          ErrorKind.CONFIG,
          "could not listen on " + path + ": " + Text.cause(e) + "; choose another --socket",
          e);
    }
  }

  /** Only root can hand a socket to another user. */
  static boolean canServe(String user) {
    try {
      return user.equals(OWN_USER) || (Environment.isRoot() && principal(user) != null);
    } catch (IOException noSuchUser) {
      return false;
    }
  }

  void dropIdleClients() {
    clients.stream()
        .filter(client -> client.idle().compareTo(LONGEST_IDLE) > 0)
        .forEach(SocketClient::close);
  }

  /** Clients that are connected go on. */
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
        if (isTrusted(channel) && makeRoom()) {
          clients.add(client);
          Threads.daemon(() -> serve(client)).start();
        } else {
          client.close();
        }
      } catch (IOException e) {
        Deadline.after(PAUSE).sleep(PAUSE);
      }
    }
  }

  private void serve(SocketClient client) {
    try (client) {
      dialogues.get().serve(client.input(), client.output());
    } catch (IOException e) {
      LOG.debug("a client has gone: {}", Text.cause(e));
    } finally {
      clients.remove(client);
    }
  }

  /** The file's mode says the same, but is set a moment after the socket exists. */
  private boolean isTrusted(SocketChannel channel) {
    try {
      String peer = channel.getOption(ExtendedSocketOptions.SO_PEERCRED).user().getName();
      return peer.equals("root") || peer.equals(OWN_USER) || peer.equals(user);
    } catch (IOException e) {
      return false;
    }
  }

  /** Where the house is full, the client that has kept us waiting longest goes. */
  private boolean makeRoom() {
    if (clients.size() < MOST_CLIENTS) {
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

  private static void clearStale(Path path) throws IOException {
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
