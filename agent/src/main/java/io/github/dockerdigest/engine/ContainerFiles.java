package io.github.dockerdigest.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Text;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Base64;
import java.util.List;
import java.util.Optional;

/** Copies single files from one container to another, as tar archives. */
public final class ContainerFiles {
  private static final int LIMIT = 2 << 20;
  private static final int MAX_CHANGES = 1000;

  /** https://pkg.go.dev/io/fs#ModeType */
  private static final long NOT_REGULAR = 0x8f280000L;

  private static final int BLOCK = 512;
  private static final int SIZE_FIELD = 124;
  private static final int CHECKSUM_FIELD = 148;
  private static final int TYPE_FIELD = 156;
  private static final int MAGIC_FIELD = 257;

  private final Api api;

  ContainerFiles(Api api) {
    this.api = api;
  }

  /** The file as a tar archive, with its owner and mode; empty if it does not exist. */
  public Optional<byte[]> read(Inspection container, String path) {
    String what = Text.quoted(path) + " of " + container;
    Call call =
        Call.to("read " + what, "GET", "/containers/%s/archive", container.id())
            .query("path", path);
    byte[] archive;
    try {
      archive = api.stream(call, body -> body.readNBytes(LIMIT + 1));
    } catch (EngineRefusal refusal) {
      if (refusal.status() == 404) {
        return Optional.empty();
      }
      throw refusal;
    }
    if (archive.length > LIMIT) {
      throw new AgentException(
          ErrorCode.RESTART_REFUSED,
          "cannot copy " + what + ": it is over 2 MiB; mount it from a file");
    }
    return Optional.of(archive);
  }

  /**
   * Whether the container's writable layer has a file, other than {@code known}, that was extracted
   * from a tar archive. Such a file, as from {@code docker cp}, has a modification time in whole
   * seconds. Also true if there are too many files to check.
   */
  public boolean hasUnpackedFile(Inspection container, List<String> known) {
    Call changes =
        Call.to(
            "list the changes in " + container, "GET", "/containers/%s/changes", container.id());
    List<String> paths =
        Json.elements(api.json(changes)).stream()
            .map(change -> Json.text(change.path("Path")))
            .filter(path -> !known.contains(path))
            .toList();
    return paths.size() > MAX_CHANGES
        || paths.stream().anyMatch(path -> isUnpacked(container, path));
  }

  private boolean isUnpacked(Inspection container, String path) {
    try {
      JsonNode stat = Json.parse(Base64.getDecoder().decode(stat(container, path).orElse("")));
      return stat.has("mtime")
          && (stat.path("mode").asLong() & NOT_REGULAR) == 0
          && OffsetDateTime.parse(Json.text(stat.path("mtime"))).getNano() == 0;
    } catch (IOException | IllegalArgumentException | DateTimeParseException unreadable) {
      return true;
    }
  }

  /** The content of a regular file; empty if the container has none at that path. */
  public Optional<String> text(Inspection container, String path) {
    byte[] archive = read(container, path).orElse(new byte[0]);
    // Records for long names and extended attributes can come before the file.
    for (int at = 0; at + BLOCK <= archive.length && archive[at] != 0; ) {
      int size = Integer.parseInt(new String(archive, at + SIZE_FIELD, 11, UTF_8), 8);
      if (archive[at + TYPE_FIELD] == '0') {
        return Optional.of(new String(archive, at + BLOCK, size, UTF_8));
      }
      at += BLOCK + padded(size);
    }
    return Optional.empty();
  }

  /**
   * Makes the engine count a container that has never run as a user of its volumes. For {@code
   * --volumes-from}, the engine does not do so at creation, so a prune could delete the volumes.
   * Any access to the container's files has this effect ({@code lazyInitializeVolume} in moby).
   */
  public void registerVolumes(Inspection container) {
    stat(container, "/");
  }

  private Optional<String> stat(Inspection container, String path) {
    Call call =
        Call.to("look at " + Text.quoted(path), "HEAD", "/containers/%s/archive", container.id());
    return api.header(call.query("path", path), "X-Docker-Container-Path-Stat");
  }

  private static int padded(int size) {
    return (size + BLOCK - 1) / BLOCK * BLOCK;
  }

  /** Writes an archive from {@link #read}, and creates the parent directories. */
  public void write(Inspection container, String path, byte[] archive) {
    String what = Text.quoted(path) + " of " + container;
    api.json(
        Call.to("write " + what, "PUT", "/containers/%s/archive", container.id())
            .query("path", "/")
            .sending(BinaryNode.valueOf(renamed(archive, path))));
  }

  /**
   * Gives the archive's entry its full path. The engine names the entry without its directory, and
   * only creates directories that are part of an entry's name. A GNU long-name record overrides the
   * name of the entry after it. See https://www.gnu.org/software/tar/manual/html_node/Standard.html
   */
  private static byte[] renamed(byte[] archive, String path) {
    byte[] name = path.getBytes(UTF_8);
    int start = BLOCK + padded(name.length);
    ByteBuffer tar = ByteBuffer.allocate(start + archive.length);
    tar.put(0, "././@LongLink".getBytes(UTF_8))
        .put(SIZE_FIELD, "%011o".formatted(name.length).getBytes(UTF_8))
        // The checksum field is filled with spaces while the checksum is computed. The type flag
        // follows it.
        .put(CHECKSUM_FIELD, "        L".getBytes(UTF_8))
        .put(MAGIC_FIELD, "ustar  ".getBytes(UTF_8));
    int checksum = 0;
    for (int at = 0; at < BLOCK; at++) {
      checksum += tar.get(at);
    }
    return tar.put(CHECKSUM_FIELD, "%06o\0".formatted(checksum).getBytes(UTF_8))
        .put(BLOCK, name)
        .put(start, archive)
        .array();
  }
}
