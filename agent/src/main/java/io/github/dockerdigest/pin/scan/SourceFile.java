package io.github.dockerdigest.pin.scan;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.Text;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A file's bytes, and the text that they decode to. Edits are spliced into the bytes, so bytes that
 * the decoder could not read, as in a Latin-1 comment, are preserved.
 */
public final class SourceFile {
  private static final String BOM = "\ufeff";
  private static final Pattern LINE_MARKER = Pattern.compile("docker-digest: *ignore(?![\\w-])");
  private static final Pattern FILE_MARKER = Pattern.compile("docker-digest: *ignore-file");
  private static final Pattern COMMENT_LINE = Pattern.compile("\\s*(?:[#;]|/\\*|\\{\\{-? */\\*)");

  private final byte[] bytes;
  private final Charset charset;
  private final String text;
  private final int[] lineStarts;

  /** The number of characters before {@link #text}: 1 if there is a byte order mark. */
  private final int bomLength;

  private SourceFile(byte[] bytes, Charset charset) {
    String decoded = new String(bytes, charset);
    this.bytes = bytes;
    this.charset = charset;
    this.bomLength = decoded.startsWith(BOM) ? 1 : 0;
    this.text = decoded.substring(bomLength);
    this.lineStarts = lineStarts(text);
  }

  /** Empty for a binary file. */
  public static Optional<SourceFile> decode(byte[] bytes) {
    try {
      return Optional.of(new SourceFile(bytes, Text.charsetOf(bytes)))
          .filter(file -> file.text.indexOf('\0') < 0);
    } catch (IOException unknownEncoding) {
      return Optional.empty();
    }
  }

  /** Without the byte order mark. */
  public String text() {
    return text;
  }

  public byte[] bytes() {
    return bytes.clone();
  }

  /** Returns a copy in which each of these spans has its new text. They must not overlap. */
  public SourceFile with(Map<Span, String> edits) {
    ByteArrayOutputStream edited = new ByteArrayOutputStream();
    CharsetDecoder decoder = charset.newDecoder().onMalformedInput(CodingErrorAction.REPLACE);
    ByteBuffer input = ByteBuffer.wrap(bytes);
    // Decoding up to a character's offset moves the input to that character's first byte.
    CharBuffer decoded = CharBuffer.allocate(bomLength + text.length());
    for (Span span :
        edits.keySet().stream().sorted(Comparator.comparingInt(Span::start)).toList()) {
      int unchangedFrom = input.position();
      decoder.decode(input, decoded.limit(bomLength + span.start()), true);
      edited.write(bytes, unchangedFrom, input.position() - unchangedFrom);
      decoder.decode(input, decoded.limit(bomLength + span.end()), true);
      edited.writeBytes(requireNonNull(edits.get(span)).getBytes(charset));
    }
    edited.write(bytes, input.position(), input.remaining());
    return new SourceFile(edited.toByteArray(), charset);
  }

  public int lineCount() {
    return lineStarts.length;
  }

  /** Lines count from 1. */
  public int lineAt(int offset) {
    int found = Arrays.binarySearch(lineStarts, offset);
    return found >= 0 ? found + 1 : -found - 1;
  }

  /** Without the line terminator. */
  public Span line(int number) {
    int start = lineStarts[number - 1];
    int end = number < lineStarts.length ? lineStarts[number] : text.length();
    while (end > start && (text.charAt(end - 1) == '\n' || text.charAt(end - 1) == '\r')) {
      end--;
    }
    return Span.in(text, start, end);
  }

  Stream<Span> lines() {
    return IntStream.rangeClosed(1, lineCount()).mapToObj(this::line);
  }

  /**
   * Whether the line at this offset has a {@code docker-digest: ignore} comment. Dockerfiles and
   * Quadlet files have no trailing comments, so a comment on the line above also applies.
   */
  boolean isExempt(int offset) {
    int line = lineAt(offset);
    String above = line > 1 ? line(line - 1).text() : "";
    return LINE_MARKER.matcher(line(line).text()).find()
        || (isComment(above) && LINE_MARKER.matcher(above).find());
  }

  static boolean isComment(String line) {
    return COMMENT_LINE.matcher(line).lookingAt();
  }

  boolean isAllExempt() {
    return text.contains("ignore-file") && FILE_MARKER.matcher(text).find();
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
