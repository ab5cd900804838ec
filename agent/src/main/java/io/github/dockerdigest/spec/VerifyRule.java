package io.github.dockerdigest.spec;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Text;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/**
 * Who may sign the images that match one {@link VerifyPattern}. One signature by any of them is
 * enough.
 *
 * @param pattern as the user wrote it
 * @param keys each a file's path, or PEM text
 * @param keyless the accepted signers for cosign's keyless signatures; null for none
 * @param problem why the rule is invalid, or null. It is reported only for the images that the rule
 *     covers, so that other images and rollbacks still work.
 */
public record VerifyRule(
    String pattern, List<String> keys, @Nullable Keyless keyless, @Nullable String problem) {
  static final List<String> FIELDS = List.of("keys", "identity", "issuer", "trusted-root");

  /** Patterns for a certificate's subject and OIDC issuer, and the file of a private trust root. */
  public record Keyless(Pattern identity, Pattern issuer, @Nullable String trustedRoot) {
    /** Both patterns must match the whole text. */
    public boolean accepts(String signer, String signersIssuer) {
      return matches(identity, signer) && matches(issuer, signersIssuer);
    }

    private static boolean matches(Pattern pattern, String text) {
      return pattern
          .matcher(
              new CountedText(
                  text,
                  () ->
                      new AgentException(
                          ErrorCode.INVALID_SETTING,
                          "verify: %s takes too long on %s; avoid nested repetition"
                              .formatted(Text.quoted(pattern.pattern()), Text.quoted(text)))))
          .matches();
    }
  }

  static VerifyRule parse(String pattern, YamlValue value) {
    try {
      Map<String, YamlValue> fields = value.fields("the rule", FIELDS);
      List<String> keys =
          Optional.ofNullable(fields.get("keys")).map(each -> each.texts("keys")).orElse(List.of());
      Keyless keyless = keyless(fields, value);
      if (keys.isEmpty() && keyless == null) {
        throw value.invalid("the rule has no key and no identity");
      }
      return new VerifyRule(pattern, keys, keyless, null);
    } catch (AgentException invalid) {
      return new VerifyRule(pattern, List.of(), null, invalid.getMessage());
    }
  }

  /** An error that names the setting and this rule. */
  public AgentException invalid(String why) {
    return new AgentException(ErrorCode.INVALID_SETTING, "verify: " + pattern + ": " + why);
  }

  /** Leaves out the keys, as one may be a private key by mistake. */
  @Override
  public String toString() {
    return pattern;
  }

  private static @Nullable Keyless keyless(Map<String, YamlValue> fields, YamlValue rule) {
    if (fields.keySet().stream().allMatch("keys"::equals)) {
      return null;
    }
    YamlValue root = fields.get("trusted-root");
    return new Keyless(
        regex("identity", fields, rule),
        regex("issuer", fields, rule),
        root == null ? null : root.text("trusted-root"));
  }

  private static Pattern regex(String name, Map<String, YamlValue> fields, YamlValue rule) {
    YamlValue field = fields.get(name);
    if (field == null || field.text(name).isBlank()) {
      throw rule.invalid("a keyless rule needs both identity and issuer");
    }
    try {
      return Pattern.compile(field.text(name));
    } catch (PatternSyntaxException e) {
      throw rule.invalid(
          "%s is not a regular expression (%s)"
              .formatted(name, Text.printable(e.getDescription())));
    }
  }
}
