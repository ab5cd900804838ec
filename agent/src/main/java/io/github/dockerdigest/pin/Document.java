package io.github.dockerdigest.pin;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.sites.Site;
import io.github.dockerdigest.sites.Source;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** A file as it was read, with its sites. */
record Document(Candidate file, Source source, List<Site> sites) {
  private static final int SIZE_LIMIT = 8 << 20;
  private static final int OWNER_ONLY = 0600;
  static final String NOT_READ = "it is not text, or is larger than 8 MiB";

  /** Empty for a file that is binary or huge. */
  static Optional<Document> read(Candidate file) throws IOException {
    return Optional.of(bytesOf(file.path(), SIZE_LIMIT + 1))
        .filter(all -> all.length <= SIZE_LIMIT)
        .flatMap(Source::decode)
        .map(source -> new Document(file, source, file.kind().sitesIn(source)));
  }

  static AgentException failure(String verb, IOException cause) {
    return new AgentException(
        ErrorKind.CONFIG,
        "cannot %s it: %s; check the path and its permissions".formatted(verb, Text.cause(cause)),
        cause);
  }

  Document keeping(Predicate<Site> wanted) {
    return new Document(file, source, sites.stream().filter(wanted).toList());
  }

  Document mapping(UnaryOperator<Site> change) {
    return new Document(file, source, sites.stream().map(change).toList());
  }

  /** The sites whose reference is one of the {@code moves}, each with its new digest. */
  Map<Site, Digest> edits(Map<Reference, Move> moves) {
    Map<Site, Digest> edits = new LinkedHashMap<>();
    for (Site site : sites) {
      site.followed().map(moves::get).ifPresent(move -> edits.put(site, move.to()));
    }
    return edits;
  }

  /** Replaces the file in one step, with its owner, mode and extended attributes. */
  void replace(Source expected, Source wanted) throws IOException {
    Path path = file.path();
    Path draft = path.resolveSibling(".docker-digest-" + UUID.randomUUID());
    try {
      // Whoever can write the folder must not be able to lead root to another file.
      Files.copy(path, draft, StandardCopyOption.COPY_ATTRIBUTES, NOFOLLOW_LINKS);
      Object mode = Files.getAttribute(path, "unix:mode", NOFOLLOW_LINKS);
      Files.setAttribute(draft, "unix:mode", OWNER_ONLY, NOFOLLOW_LINKS);
      Files.write(draft, wanted.bytes(), WRITE, TRUNCATE_EXISTING, NOFOLLOW_LINKS);
      try (FileChannel channel = FileChannel.open(draft, NOFOLLOW_LINKS)) {
        Files.setAttribute(draft, "unix:mode", mode, NOFOLLOW_LINKS);
        channel.force(true);
      }
      byte[] before = expected.bytes();
      if (!Arrays.equals(bytesOf(path, before.length + 1), before)) {
        throw new AgentException(
            ErrorKind.CONFIG, "something else changed it during this run; run again");
      }
      Files.move(draft, path, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private static byte[] bytesOf(Path path, int most) throws IOException {
    try (InputStream content = Files.newInputStream(path)) {
      return content.readNBytes(most);
    }
  }
}
