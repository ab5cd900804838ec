package io.github.dockerdigest.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.List;

/**
 * Registry credentials. A field that is not set is empty.
 *
 * @param identityToken a refresh token, which the token service accepts instead of a password
 * @param registryToken an access token, which is sent directly to the registry
 */
public record Credentials(
    String username, String password, String identityToken, String registryToken) {

  public static Credentials basic(String username, String password) {
    return new Credentials(username, password, "", "");
  }

  public boolean hasPassword() {
    return !password.isEmpty();
  }

  /** The {@code user:password} of HTTP Basic, in base64. */
  public String encoded() {
    return Base64.getEncoder().encodeToString((username + ":" + password).getBytes(UTF_8));
  }

  /** Removes these secrets from a server's message, which may echo them. */
  public String redact(String text) {
    String clean = text;
    for (String secret : List.of(encoded(), identityToken, registryToken, password)) {
      clean = secret.isEmpty() ? clean : clean.replace(secret, "[redacted]");
    }
    return clean;
  }

  /** Also hides the user name, because some registries use a token as the user name. */
  @Override
  public String toString() {
    return "Credentials[redacted]";
  }
}
