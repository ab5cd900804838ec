package io.github.dockerdigest.state;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.ErrorCode;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Verifies that no other user can write the state or redirect it with a link: a user who can write
 * the journal can choose what root runs. Wrong permissions are not fixed with chmod, as the files
 * may already have been changed, and {@code --state-dir} may name a shared directory.
 */
final class StatePermissions {
  static final FileAttribute<?> PRIVATE_FILE = permissions("rw-------");

  private static final FileAttribute<?> PRIVATE_DIRECTORY = permissions("rwx------");
  private static final int LINK_LIMIT = 40;
  private static final int TYPE = 0170000;
  private static final int LINK = 0120000;
  private static final int FILE = 0100000;
  private static final int DIRECTORY = 0040000;
  private static final int STICKY = 01000;
  private static final int GROUP_WRITES = 020;
  private static final int OTHERS_WRITE = 02;

  private final Path root;
  private final Set<Path> verified = ConcurrentHashMap.newKeySet();

  StatePermissions(Path root) {
    this.root = root;
  }

  /** False if the directory is missing, or this user may not read it. */
  boolean hasDirectory(Path directory) throws IOException {
    try {
      if (!verified.contains(directory) && walk(directory, false, 0)) {
        verified.add(directory);
      }
      return verified.contains(directory);
    } catch (AccessDeniedException e) {
      return false;
    }
  }

  void makeDirectory(Path directory) throws IOException {
    walk(directory, true, 0);
  }

  boolean hasFile(Path file) throws IOException {
    try {
      Optional<Integer> type =
          hasDirectory(requireNonNull(file.getParent())) ? typeOf(file) : Optional.empty();
      if (type.isPresent() && type.get() != FILE) {
        throw untrusted(file, "is a link, or is not a regular file", "remove it");
      }
      return type.isPresent();
    } catch (AccessDeniedException e) {
      return false;
    }
  }

  /** Verifies each directory from the root down, so that its parent is already trusted. */
  private boolean walk(Path directory, boolean create, int links) throws IOException {
    Path parent = directory.getParent();
    if (parent != null && !walk(parent, create, links)) {
      return false;
    }
    Optional<Integer> found = typeOf(directory);
    if (found.isEmpty() && create) {
      found = create(directory);
    }
    int type = found.orElse(0);
    if (type == LINK) {
      if (root.equals(parent)) {
        throw untrusted(directory, "is a link", "remove it");
      }
      if (links == LINK_LIMIT) {
        throw new FileSystemException(directory.toString(), null, "the links form a loop");
      }
      return walk(directory.resolveSibling(Files.readSymbolicLink(directory)), create, links + 1);
    }
    if (type != DIRECTORY && create) {
      throw new FileAlreadyExistsException(directory.toString());
    }
    return type == DIRECTORY;
  }

  private Optional<Integer> create(Path directory) throws IOException {
    try {
      Files.createDirectory(directory, PRIVATE_DIRECTORY);
    } catch (FileAlreadyExistsException e) {
      // Another process created it first. The next line verifies its owner and mode.
    }
    return typeOf(directory);
  }

  private Optional<Integer> typeOf(Path path) throws IOException {
    Map<String, Object> stat;
    try {
      stat = Files.readAttributes(path, "unix:mode,uid", NOFOLLOW_LINKS);
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
    int mode = (int) requireNonNull(stat.get("mode"));
    int type = mode & TYPE;
    Object owner = requireNonNull(stat.get("uid"));
    if (!isTrusted(owner)) {
      throw untrusted(path, "belongs to user " + owner, "remove it, or check it and use chown");
    }
    // In a sticky directory, such as /tmp, others can add names but cannot replace ours.
    boolean writeMatters = type == FILE || (type == DIRECTORY && (mode & STICKY) == 0);
    if (writeMatters && othersCanWrite(path, mode)) {
      throw untrusted(path, "can be written by other users", "check it and use chmod go-w");
    }
    return Optional.of(type);
  }

  /** In a user namespace, root's files have another uid, which is also the owner of {@code /}. */
  private static boolean isTrusted(Object uid) throws IOException {
    return uid.equals(0)
        || uid.equals(Files.getAttribute(Path.of("/proc/self"), "unix:uid"))
        || uid.equals(Files.getAttribute(Path.of("/"), "unix:uid"));
  }

  /** A group with the owner's name is that user's private group, and may write. */
  private static boolean othersCanWrite(Path path, int mode) throws IOException {
    if ((mode & OTHERS_WRITE) != 0 || (mode & GROUP_WRITES) == 0) {
      return (mode & OTHERS_WRITE) != 0;
    }
    PosixFileAttributes names = Files.readAttributes(path, PosixFileAttributes.class);
    return !names.group().getName().equals(names.owner().getName());
  }

  private StateFailure untrusted(Path path, String problem, String remedy) {
    return new StateFailure(
        ErrorCode.STATE_UNTRUSTED,
        "refusing to use the state in %s: %s %s; %s, or use another --state-dir"
            .formatted(root, path, problem, remedy),
        null);
  }

  private static FileAttribute<?> permissions(String symbols) {
    return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(symbols));
  }
}
