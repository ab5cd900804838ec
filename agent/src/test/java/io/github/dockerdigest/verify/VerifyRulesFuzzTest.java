package io.github.dockerdigest.verify;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.fuzz.FuzzTest;
import io.github.dockerdigest.image.Repository;
import io.github.dockerdigest.spec.VerifyRule;
import io.github.dockerdigest.spec.VerifyRules;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import okio.ByteString;

/**
 * An input is the setting {@code verify}, or the DER of a public key. No file is read. The word
 * KEYLESS stands for a fixed identity and issuer: they are regular expressions by design, and
 * Jazzer takes any invalid one for an injection.
 */
class VerifyRulesFuzzTest extends FuzzTest {
  private static final byte[] KEY = new TestSigstore(1).signersKey().getEncoded();

  @Override
  protected List<byte[]> examples() {
    return Stream.concat(
            Stream.of(KEY),
            texts(
                "{acme/*: {keys: [/a.pub, %s]}, acme/free: none}".formatted(Json.string(pem(KEY))),
                "'*': {KEYLESS, trusted-root:" + " /root.json}")
                .stream())
        .toList();
  }

  @Override
  protected List<byte[]> invalidExamples() {
    return texts("{acme/*: {}}", "{example.com: none}", "{acme/*: {trusted-root: /root.json}}");
  }

  @Override
  protected boolean check(byte[] input) {
    if (input.length > 0 && input[0] == 0x30) {
      return checkIfPresent(
          accepted(() -> SigningKey.parse(pem(input), "a key")),
          keys -> assertThat(keys).hasSize(1));
    }
    if (text(input).contains("identity") || text(input).contains("issuer")) {
      return false;
    }
    String setting =
        text(input).replace("KEYLESS", "identity: \"https://ci/.*\", issuer: \"https://login\"");
    Optional<VerifyRules> rules = accepted(() -> VerifyRules.parse(setting));
    Optional<VerifyRule> rule =
        rules.flatMap(all -> all.covering(new Repository("docker.io", "acme/app")));
    assertThat(
            rules.flatMap(
                all -> all.covering(new Repository("Registry-1.Docker.io:443", "acme/app"))))
        .isEqualTo(rule);
    rule.ifPresent(
        found -> {
          assertThat(found.problem() == null)
              .isEqualTo(!found.keys().isEmpty() || found.keyless() != null);
          found.keys().forEach(key -> accepted(() -> SigningKey.parse(key, "a key")));
          if (found.keyless() != null) {
            accepted(
                () -> found.keyless().accepts("https://ci/" + "a".repeat(40), "https://login"));
          }
        });
    return rule.filter(found -> found.problem() == null).isPresent();
  }

  private static String pem(byte[] der) {
    return TestSigstore.pem("PUBLIC KEY", ByteString.of(der));
  }
}
