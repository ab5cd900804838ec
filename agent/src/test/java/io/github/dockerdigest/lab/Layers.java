package io.github.dockerdigest.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.dockerdigest.base.Environment;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;

/** Builds reproducible layers. */
final class Layers {
  private static final int BLOCK = 512;
  private static final Map<Integer, Blob> GZIPPED_BUSYBOX = new ConcurrentHashMap<>();

  /** This layer is in every image and is slow to hash, so it is built once. */
  static final Blob BUSYBOX = new Blob("application/x-tar", busybox());

  private Layers() {}

  static Blob busybox(int level) {
    return GZIPPED_BUSYBOX.computeIfAbsent(
        level, key -> new Blob("application/gzip", gzip(BUSYBOX.bytes(), level)));
  }

  static byte[] files(Map<String, String> files) {
    ByteArrayOutputStream tar = new ByteArrayOutputStream();
    new TreeMap<>(files).forEach((name, text) -> entry(tar, '0', name, "", text.getBytes(UTF_8)));
    return end(tar);
  }

  static byte[] gzip(byte[] tar, int level) {
    ByteArrayOutputStream gzipped = new ByteArrayOutputStream();
    try (GZIPOutputStream out =
        new GZIPOutputStream(gzipped) {
          {
            def.setLevel(level);
          }
        }) {
      out.write(tar);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return gzipped.toByteArray();
  }

  private static byte[] busybox() {
    Path program = new Environment(System.getenv()).program("busybox").orElseThrow();
    byte[] none = {};
    ByteArrayOutputStream tar = new ByteArrayOutputStream();
    entry(tar, '5', "bin/", "", none);
    entry(tar, '5', "tmp/", "", none);
    entry(tar, '0', "bin/busybox", "", Unchecked.get(() -> Files.readAllBytes(program)));
    for (String applet : "cat env false httpd ls mkdir rm sh sleep test true wget".split(" ")) {
      entry(tar, '2', "bin/" + applet, "busybox", none);
    }
    return end(tar);
  }

  /** Appends one ustar entry: type 0 is a file, 2 a symbolic link and 5 a directory. */
  private static void entry(
      ByteArrayOutputStream tar, char type, String name, String link, byte[] content) {
    ByteBuffer header = ByteBuffer.allocate(BLOCK);
    header.put(0, name.getBytes(UTF_8));
    String numbers = "%07o\0%07o\0%07o\0%011o\0%011o\0".formatted(0777, 0, 0, content.length, 0);
    header.put(100, (numbers + " ".repeat(8) + type + link).getBytes(UTF_8));
    header.put(257, ("ustar\0" + "00").getBytes(UTF_8));
    int checksum = IntStream.range(0, BLOCK).map(at -> header.get(at) & 0xff).sum();
    header.put(148, "%06o\0".formatted(checksum).getBytes(UTF_8));
    tar.writeBytes(header.array());
    tar.writeBytes(content);
    tar.writeBytes(new byte[Math.floorMod(-content.length, BLOCK)]);
  }

  private static byte[] end(ByteArrayOutputStream tar) {
    tar.writeBytes(new byte[2 * BLOCK]);
    return tar.toByteArray();
  }
}
