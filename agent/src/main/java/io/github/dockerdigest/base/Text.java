package io.github.dockerdigest.base;

import com.fasterxml.jackson.core.ErrorReportConfiguration;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.io.ContentReference;
import com.fasterxml.jackson.core.io.IOContext;
import com.fasterxml.jackson.core.json.ByteSourceJsonBootstrapper;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;

/** Decodes text from users and servers, and makes it safe for one-line messages. */
public final class Text {
  private static final int LONGEST = 400;

  private Text() {}

  /** One line of bounded length, with no control characters that a terminal would obey. */
  public static String printable(String text) {
    String line = text.replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]+", " ").strip();
    return line.length() <= LONGEST ? line : line.substring(0, LONGEST) + "...";
  }

  /** In quotes, with invisible characters spelt out so that the user can find them. */
  public static String quoted(String text) {
    StringBuilder result = new StringBuilder("\"");
    text.codePoints().limit(LONGEST).forEach(character -> result.append(visible(character)));
    return result.append(text.codePoints().count() > LONGEST ? "...\"" : "\"").toString();
  }

  /** Describes the innermost cause, which has the most specific message. */
  public static String cause(Throwable thrown) {
    Throwable root = thrown;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    if (root instanceof AccessDeniedException) {
      return "permission denied";
    }
    if (root instanceof NoSuchFileException) {
      return "no such file or directory";
    }
    if (root instanceof FileAlreadyExistsException inTheWay) {
      return inTheWay.getFile() + " is not a directory";
    }
    String message =
        root instanceof FileSystemException file ? file.getReason() : root.getMessage();
    return message == null ? root.getClass().getSimpleName() : printable(message);
  }

  /**
   * Detects UTF-16 and UTF-32 by a byte order mark or by zero bytes. Anything else is read as
   * UTF-8. JSON and YAML share this rule: https://yaml.org/spec/1.2.2/#52-character-encodings
   */
  public static Charset charsetOf(byte[] bytes) throws IOException {
    IOContext context =
        new IOContext(
            StreamReadConstraints.defaults(),
            StreamWriteConstraints.defaults(),
            ErrorReportConfiguration.defaults(),
            null,
            ContentReference.unknown(),
            false);
    return Charset.forName(
        new ByteSourceJsonBootstrapper(context, bytes, 0, bytes.length)
            .detectEncoding()
            .getJavaName());
  }

  private static String visible(int character) {
    return switch (character) {
      case '\t' -> "\\t";
      case '\r' -> "\\r";
      case '\n' -> "\\n";
      case ' ' -> " ";
      default ->
          Character.isISOControl(character)
                  || Character.isSpaceChar(character)
                  || Character.getType(character) == Character.FORMAT
              ? String.format("\\u%04x", character)
              : Character.toString(character);
    };
  }
}
