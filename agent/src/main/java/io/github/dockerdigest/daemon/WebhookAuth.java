package io.github.dockerdigest.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Checks a webhook's secret: in the Authorization header, in the query, or as GitHub's signature.
 * See https://docs.github.com/en/webhooks/using-webhooks/validating-webhook-deliveries
 */
final class WebhookAuth {
  private WebhookAuth() {}

  /** {@code header} returns the empty string for a missing header. */
  static boolean accepts(
      String secret, Function<String, String> header, String query, byte[] body) {
    String authorization = header.apply("Authorization");
    return Stream.concat(
                Stream.of(
                    authorization,
                    authorization.replaceFirst("(?i)^Bearer +", ""),
                    basicPassword(authorization)),
                inQuery(query))
            .anyMatch(offered -> constantTimeEquals(offered, secret))
        || constantTimeEquals(header.apply("X-Hub-Signature-256"), "sha256=" + hmac(secret, body));
  }

  /** Docker Hub and Quay let users configure only the URL. */
  private static Stream<String> inQuery(String query) {
    try {
      return Arrays.stream(query.split("&", -1))
          .filter(parameter -> parameter.startsWith("secret="))
          .limit(1)
          .map(parameter -> URLDecoder.decode(parameter.substring(7).replace("+", "%2B"), UTF_8))
          .toList()
          .stream();
    } catch (IllegalArgumentException malformed) {
      return Stream.empty();
    }
  }

  private static String basicPassword(String authorization) {
    try {
      byte[] login = Base64.getDecoder().decode(authorization.replaceFirst("(?i)^Basic +", ""));
      return new String(login, UTF_8).replaceFirst("^[^:]*:?", "");
    } catch (IllegalArgumentException malformed) {
      return "";
    }
  }

  private static boolean constantTimeEquals(String offered, String expected) {
    return MessageDigest.isEqual(offered.getBytes(UTF_8), expected.getBytes(UTF_8));
  }

  private static String hmac(String secret, byte[] body) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(secret.getBytes(UTF_8), "HmacSHA256"));
      return HexFormat.of().formatHex(mac.doFinal(body));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
