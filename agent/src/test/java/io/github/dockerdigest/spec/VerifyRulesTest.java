package io.github.dockerdigest.spec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.image.Repository;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class VerifyRulesTest {
  private static final VerifyRules RULES =
      VerifyRules.parse(
          """
          example.com/*: {keys: /a}
          Example.com:443/shop/*: {keys: /a}
          example.com/shop/api: {keys: /a}
          example.com/shop/tools/*: none
          nginx: {keys: /a}
          acme/*: {keys: /a}
          """);

  @ParameterizedTest
  @CsvSource({
    "example.com/web, example.com/*",
    "example.com/shop, example.com/*",
    "example.com/shopping/web, example.com/*",
    "example.com/shop/a/b:1, Example.com:443/shop/*",
    "EXAMPLE.com:0443/shop/api, example.com/shop/api",
    "example.com/shop/api2, Example.com:443/shop/*",
    "example.com/shop/tools/debug,",
    "example.com:5000/web,",
    "example.com.evil.test/web,",
    "docker.io/library/nginx, nginx",
    "registry-1.docker.io/nginx, nginx",
    "Index.Docker.IO:443/library/nginx, nginx",
    "registry.hub.docker.com/acme/app, acme/*",
    "acme,",
  })
  void theMostSpecificPatternAppliesToEverySpelling(String image, String pattern) {
    assertThat(RULES.covering(Reference.parse(image).repository()).map(VerifyRule::pattern))
        .isEqualTo(Optional.ofNullable(pattern));
  }

  @ParameterizedTest
  @ValueSource(strings = {"*", "docker.io/*", "library/*", "index.docker.io/nginx"})
  void coversAnOfficialImage(String pattern) {
    assertThat(
            VerifyRules.parse("'" + pattern + "': {keys: /a}")
                .covering(Reference.parse("nginx").repository()))
        .isPresent();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "example.com",
        "localhost",
        "nginx:1",
        "example.com/app:1",
        "*.example.com/*",
        "acme/app-*",
        "acme/",
        ""
      })
  void refusesAPatternThatWouldCoverNothing(String pattern) {
    assertThatThrownBy(() -> VerifyRules.parse("'" + pattern + "': {keys: /a}"))
        .hasMessageContaining("is not a pattern");
  }

  @ParameterizedTest
  @CsvSource({
    "example.com:5000/shop, true",
    "example.com:5000/shop/web/*, true",
    "example.com/shop/*, true",
    "shop/*, true",
    "example.com:5000/shpo/*, true",
    "example.com:5000/shops/web, true",
    "example.com:5000/shop2/*, false",
    "example.com:5000/blog/*, false",
    "ghcr.io/shpo/*, false",
    "example.com:5000/shop/*, false",
    "example.com:5000/sh, false",
    "example.com:5000/shop/api, false",
    "ghcr.io/*, false",
    "example.com:5000/shop/wbe, true",
    "exmaple.com:5000/*, true",
  })
  void findsAPatternThatWasProbablyMeantForAnImage(String pattern, boolean found) {
    Repository web = Reference.parse("example.com:5000/shop/web").repository();
    String rule = "'%s': {keys: /a}\n".formatted(pattern);

    assertThat(VerifyRules.parse(rule).nearlyCovering(web).isPresent()).isEqualTo(found);
    assertThat(VerifyRules.parse(rule + "'%s': none".formatted(web)).nearlyCovering(web)).isEmpty();
  }

  @Test
  void refusesARuleWithoutAPattern() {
    assertThatThrownBy(() -> VerifyRules.parse("keys: [/a]"))
        .hasMessageContaining("belongs under a pattern");
  }

  @Test
  void aTagThatEndsInASpaceIsInvalidYaml() {
    assertThatThrownBy(() -> VerifyRules.parse("nginx: !a%20 b"))
        .hasMessageContaining("not valid YAML");
  }

  @Test
  void refusesTwoSpellingsOfOnePattern() {
    assertThatThrownBy(() -> VerifyRules.parse("{nginx: {keys: /a}, library/nginx: none}"))
        .hasMessageContaining("another spelling");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{} | no key and no identity",
        "{keys: []} | no key and no identity",
        "null | must be a map",
        "{key: /a} | has no key \"key\"",
        "{identity: a} | both identity and issuer",
        "{keys: /a, issuer: a} | both identity and issuer",
        "{identity: (, issuer: a} | not a regular expression"
      })
  void anInvalidRuleStillCoversItsImages(String rule, String problem) {
    assertThat(
            VerifyRules.parse("nginx: " + rule)
                .covering(Reference.parse("nginx").repository())
                .orElseThrow()
                .problem())
        .contains(problem);
  }
}
