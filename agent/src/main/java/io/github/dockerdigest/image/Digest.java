package io.github.dockerdigest.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Text;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The hash that identifies a manifest, a config or a layer. */
public record Digest(String algorithm, String hex) {
  private static final Map<String, Integer> HEX_LENGTHS =
      Map.of("sha256", 64, "sha384", 96, "sha512", 128);
  private static final Pattern HEX = Pattern.compile("[0-9a-f]+");

  public Digest {
    String problem = problem(algorithm, hex);
    if (problem != null) {
      throw new AgentException(
          ErrorCode.INVALID_REFERENCE,
          Text.quoted(algorithm + ":" + hex) + " is not a digest: " + problem);
    }
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static Digest parse(String text) {
    int colon = text.indexOf(':');
    if (colon < 0) {
      throw new AgentException(
          ErrorCode.INVALID_REFERENCE,
          Text.quoted(text) + " is not a digest: write sha256: and then 64 hex digits");
    }
    return new Digest(text.substring(0, colon), text.substring(colon + 1));
  }

  public static Optional<Digest> tryParse(String text) {
    int colon = text.indexOf(':');
    return colon >= 0 && problem(text.substring(0, colon), text.substring(colon + 1)) == null
        ? Optional.of(parse(text))
        : Optional.empty();
  }

  /** Finds the known digest that a user typed, in full or as its first twelve or more digits. */
  public static Optional<Digest> among(String typed, Collection<Digest> known) {
    String digits = typed.strip().replaceFirst("^.*:", "");
    if (!digits.matches("[0-9a-f]{12,}")) {
      throw new AgentException(
          ErrorCode.INVALID_REFERENCE,
          Text.quoted(typed) + " is not a digest: write sha256: and then 12 to 64 hex digits");
    }
    List<Digest> matching =
        known.stream().filter(digest -> digest.hex.startsWith(digits)).distinct().toList();
    if (matching.size() > 1) {
      throw new AgentException(
          ErrorCode.INVALID_REFERENCE, Text.quoted(typed) + " is ambiguous; write all 64 digits");
    }
    return matching.stream().findFirst();
  }

  public static Digest of(byte[] bytes) {
    return new Digest("sha256", hash("sha256", bytes));
  }

  public static Digest of(String text) {
    return of(text.getBytes(UTF_8));
  }

  public boolean matches(byte[] bytes) {
    return hex.equals(hash(algorithm, bytes));
  }

  /** Starts hashing a stream. Check the result with {@link #isResultOf}. */
  public MessageDigest newHash() {
    return messageDigest(algorithm);
  }

  public boolean isResultOf(MessageDigest hash) {
    return hex.equals(HexFormat.of().formatHex(hash.digest()));
  }

  /** The twelve digits that {@code docker} shows. */
  public String abbreviated() {
    return hex.substring(0, 12);
  }

  @JsonValue
  @Override
  public String toString() {
    return algorithm + ":" + hex;
  }

  private static @Nullable String problem(String algorithm, String hex) {
    Integer length = HEX_LENGTHS.get(algorithm);
    if (length == null) {
      return "it must start with sha256:, sha384: or sha512:, in lower case";
    }
    if (hex.length() != length) {
      return "it has %d digits and needs %d; `docker-digest resolve IMAGE` prints the whole digest"
          .formatted(hex.length(), length);
    }
    return HEX.matcher(hex).matches() ? null : "write only 0-9 and a-f, in lower case";
  }

  private static String hash(String algorithm, byte[] bytes) {
    return HexFormat.of().formatHex(messageDigest(algorithm).digest(bytes));
  }

  private static MessageDigest messageDigest(String algorithm) {
    try {
      return MessageDigest.getInstance("SHA-" + algorithm.substring(3));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
