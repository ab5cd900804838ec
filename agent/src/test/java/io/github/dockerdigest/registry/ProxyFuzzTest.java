package io.github.dockerdigest.registry;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.fuzz.FuzzTest;
import java.util.List;
import java.util.Map;
import okhttp3.HttpUrl;

/** The lines are a host, a proxy and {@code NO_PROXY}. No connection is made. */
class ProxyFuzzTest extends FuzzTest {

  @Override
  protected List<byte[]> examples() {
    return texts(
        "a.example:5000\nhttp://ci:secret@proxy.example:3128\n*.example:5000, .b.example",
        "192.0.2.7\nsocks5://proxy.example\n192.0.2.0/25,2001:db8::/32",
        "[2001:db8::1]\nproxy.example\n[2001:db8::1]:443,::ffff:192.0.2.0/24");
  }

  @Override
  protected boolean check(byte[] input) {
    List<String> lines = lines(input, 3);
    boolean validProxy =
        checkIfPresent(
            accepted(() -> ProxyServer.parse(lines.get(1), "HTTPS_PROXY")),
            proxy -> {
              assertThat(proxy.port()).isBetween(1, 65_535);
              assertThat(proxy.toString()).as("no login shows").doesNotContain("@");
            });
    List<String> entries = List.of(lines.get(2).split(",", -1));
    entries.forEach(
        entry ->
            Cidr.parse(entry)
                .ifPresent(range -> assertThat(range.contains(range.network())).isTrue()));
    HttpUrl url = HttpUrl.parse("https://" + lines.get(0));
    if (url != null) {
      assertThat(isDirect(url, lines.get(2)))
          .as("entries count one by one")
          .isEqualTo(entries.stream().anyMatch(entry -> isDirect(url, entry)));
      assertThat(isDirect(url, lines.get(2) + ",*")).isTrue();
      if (url.host().matches("[a-z0-9:][a-z0-9:.-]*")) {
        assertThat(isDirect(url, Hosts.of(url))).as("a host exempts itself").isTrue();
      }
    }
    return validProxy && url != null;
  }

  private static boolean isDirect(HttpUrl url, String noProxy) {
    Environment environment =
        new Environment(Map.of("HTTPS_PROXY", "proxy.example:3128", "NO_PROXY", noProxy));
    return new Proxies(environment, Map.of()).of(url).isEmpty();
  }
}
