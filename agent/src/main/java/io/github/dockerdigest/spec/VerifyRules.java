package io.github.dockerdigest.spec;

import io.github.dockerdigest.image.Repository;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The setting {@code verify}: which repositories need a signature, and whose. */
public final class VerifyRules {
  public static final VerifyRules NONE = new VerifyRules("", Map.of());

  private static final String EXAMPLE =
      "{HOST/PATH/*: {keys: [FILE]}}, {HOST/PATH/*: {identity: PATTERN, issuer: PATTERN}} or"
          + " {HOST/PATH: none}";

  /** An empty value ({@code none}) exempts the repositories from the rule of a wider pattern. */
  private final Map<VerifyPattern, Optional<VerifyRule>> rules;

  private final String text;

  private VerifyRules(String text, Map<VerifyPattern, Optional<VerifyRule>> rules) {
    this.text = text;
    this.rules = rules;
  }

  /** Throws only if it is unclear which images are covered; see {@link VerifyRule#problem}. */
  public static VerifyRules parse(String text) {
    Map<VerifyPattern, Optional<VerifyRule>> rules = new HashMap<>();
    YamlValue.parse(text, EXAMPLE)
        .entries("verify")
        .forEach(
            (name, value) -> {
              if (VerifyRule.FIELDS.contains(name.replace('_', '-'))) {
                throw Values.invalid(
                    name, "belongs under a pattern of repositories, such as HOST/PATH/* or '*'");
              }
              VerifyPattern pattern = VerifyPattern.parse(name);
              if (rules.containsKey(pattern)) {
                throw Values.invalid(
                    name, "is another spelling of an earlier pattern; merge the two");
              }
              rules.put(
                  pattern,
                  value.isText("none")
                      ? Optional.empty()
                      : Optional.of(VerifyRule.parse(name, value)));
            });
    return new VerifyRules(text, rules);
  }

  public boolean isEmpty() {
    return rules.isEmpty();
  }

  /** The rule of the most specific pattern. Empty if the repository needs no signature. */
  public Optional<VerifyRule> covering(Repository repository) {
    return rules.entrySet().stream()
        .filter(entry -> entry.getKey().matches(repository))
        .max(Comparator.comparingInt(entry -> entry.getKey().name().length()))
        .flatMap(Map.Entry::getValue);
  }

  /** A rule that was probably meant for the repository, if no pattern matches that. */
  public Optional<VerifyRule> nearlyCovering(Repository repository) {
    return rules.keySet().stream().anyMatch(pattern -> pattern.matches(repository))
        ? Optional.empty()
        : rules.entrySet().stream()
            .filter(entry -> entry.getKey().nearlyMatches(repository))
            .flatMap(entry -> entry.getValue().stream())
            .min(Comparator.comparing(VerifyRule::pattern));
  }

  public boolean sameAs(VerifyRules other) {
    return text.equals(other.text);
  }
}
