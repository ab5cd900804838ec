package io.github.dockerdigest.sites;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.dockerdigest.image.Digest;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A file's text, in an encoding that gives back exactly the same bytes. */
public final class Source {
  private static final String BOM = "\ufeff";
  private static final Pattern LINE_MARKER = Pattern.compile("docker-digest: *ignore(?![\\w-])");
  private static final Pattern FILE_MARKER = Pattern.compile("docker-digest: *ignore-file");
  private static final Pattern COMMENT_LINE = Pattern.compile("\\s*(?:[#;]|/\\*|\\{\\{-? */\\*)");

  private final Charset charset;
  private final String bom;
  private final String text;
  private final int[] lineStarts;

  private Source(Charset charset, String bom, String text) {
    this.charset = charset;
    this.bom = bom;
    this.text = text;
    this.lineStarts = lineStarts(text);
  }

  /** Empty for what is not text. Latin-1 stands for every other encoding that extends ASCII. */
  public static Optional<Source> decode(byte[] bytes) {
    for (Charset charset : candidates(bytes)) {
      String all = new String(bytes, charset);
      if (all.indexOf('\0') < 0 && Arrays.equals(all.getBytes(charset), bytes)) {
        String bom = all.startsWith(BOM) ? BOM : "";
        return Optional.of(new Source(charset, bom, all.substring(bom.length())));
      }
    }
    return Optional.empty();
  }

  /** Without the byte order mark. */
  public String text() {
    return text;
  }

  public byte[] bytes() {
    return (bom + text).getBytes(charset);
  }

  /** With a digest in each site's slot. */
  public Source with(Map<Site, Digest> edits) {
    StringBuilder edited = new StringBuilder(text);
    edits.entrySet().stream()
        .sorted(Comparator.comparingInt(edit -> -edit.getKey().slot().start()))
        .forEach(
            edit -> {
              Site site = edit.getKey();
              edited.replace(site.slot().start(), site.slot().end(), site.lead() + edit.getValue());
            });
    return new Source(charset, bom, edited.toString());
  }

  public int lineCount() {
    return lineStarts.length;
  }

  /** Lines count from 1. */
  public int lineAt(int offset) {
    int found = Arrays.binarySearch(lineStarts, offset);
    return found >= 0 ? found + 1 : -found - 1;
  }

  /** Without its end. */
  public Word line(int number) {
    int start = lineStarts[number - 1];
    int end = number < lineStarts.length ? lineStarts[number] : text.length();
    while (end > start && (text.charAt(end - 1) == '\n' || text.charAt(end - 1) == '\r')) {
      end--;
    }
    return Word.in(text, start, end);
  }

  Stream<Word> lines() {
    return IntStream.rangeClosed(1, lineCount()).mapToObj(this::line);
  }

  /** Dockerfiles and Quadlet files have no comments at a line's end, so the line above counts. */
  boolean isExempt(int offset) {
    int line = lineAt(offset);
    String above = line > 1 ? line(line - 1).text() : "";
    return LINE_MARKER.matcher(line(line).text()).find()
        || (COMMENT_LINE.matcher(above).lookingAt() && LINE_MARKER.matcher(above).find());
  }

  boolean isAllExempt() {
    return text.contains("ignore-file") && FILE_MARKER.matcher(text).find();
  }

  private static List<Charset> candidates(byte[] bytes) {
    if (bytes.length >= 2) {
      if ((bytes[0] == (byte) 0xff && bytes[1] == (byte) 0xfe) || bytes[1] == 0) {
        return List.of(UTF_16LE);
      }
      if ((bytes[0] == (byte) 0xfe && bytes[1] == (byte) 0xff) || bytes[0] == 0) {
        return List.of(UTF_16BE);
      }
    }
    return List.of(UTF_8, ISO_8859_1);
  }

  private static int[] lineStarts(String text) {
    IntStream.Builder starts = IntStream.builder().add(0);
    for (int i = 0; i < text.length(); i++) {
      char here = text.charAt(i);
      if (here == '\n' || (here == '\r' && !text.startsWith("\n", i + 1))) {
        starts.add(i + 1);
      }
    }
    return starts.build().toArray();
  }
}
