package io.github.dockerdigest.registry;

import static io.github.dockerdigest.registry.ScriptedRegistry.json;
import static io.github.dockerdigest.registry.ScriptedRegistry.status;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.ErrorKind;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import okhttp3.HttpUrl;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProxiesTest extends RegistryFixture {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "'' | a.example | true",
        "'' | localhost:5000 | false",
        "'' | 127.0.0.2 | false",
        "'' | [::1] | false",
        "* | a.example | false",
        "x.example, A.example | a.example | false",
        "a.example | sub.a.example | false",
        "a.example | aa.example | true",
        ".a.example | sub.a.example | false",
        ".a.example | a.example | true",
        "*.a.example | sub.a.example | false",
        "*.a.example | a.example | true",
        "a.example:5000 | a.example:5000 | false",
        "a.example:5000 | a.example | true",
        "192.0.2.0/25 | 192.0.2.127 | false",
        "192.0.2.0/25 | 192.0.2.128 | true",
        "192.0.2.0/25 | a.example | true",
        "2.7 | 192.0.2.7 | true",
        "2001:db8::1 | [2001:db8:0::1] | false",
        "[2001:db8::1]:443 | [2001:db8::1] | false"
      })
  void noProxyFollowsDockersRules(String noProxy, String host, boolean proxied) {
    Environment environment =
        new Environment(Map.of("https_proxy", "proxy.example:3128", "no_proxy", noProxy));

    assertThat(new Proxies(environment, Map.of()).of(HttpUrl.get("https://" + host)).isPresent())
        .isEqualTo(proxied);
  }

  @Test
  void theEnginesProxyIsUsedIfTheAgentHasNone() {
    Map<String, String> engines =
        Map.of(
            "HTTPS_PROXY",
            "http://xxxxx:xxxxx@engines:1",
            "HTTP_PROXY",
            "http://xxxxx:xxxxx@engines:1",
            "NO_PROXY",
            "near.example");
    Proxies proxies =
        new Proxies(
            new Environment(Map.of("HTTP_PROXY", "upper:1", "http_proxy", "lower:1")), engines);

    assertThat(proxies.of(HttpUrl.get("http://a.example")).orElseThrow().host()).isEqualTo("upper");
    assertThat(proxies.of(HttpUrl.get("https://a.example")).orElseThrow())
        .extracting(ProxyServer::host, ProxyServer::login)
        .containsExactly("engines", Optional.empty());
    assertThat(proxies.of(HttpUrl.get("https://near.example"))).isEmpty();
  }

  @Test
  void aSocksProxyGetsItsLoginAndLooksTheNameUpItself() {
    serve("registry.example");
    List<String> names = new CopyOnWriteArrayList<>();
    RawServer socks =
        closeLater(
            new RawServer(
                client -> {
                  InputStream in = client.getInputStream();
                  in.skipNBytes(in.readNBytes(2)[1]);
                  client.getOutputStream().write(new byte[] {5, 2});
                  names.add(new String(in.readNBytes(in.readNBytes(2)[1]), UTF_8));
                  names.add(new String(in.readNBytes(in.read()), UTF_8));
                  client.getOutputStream().write(new byte[] {1, 0});
                  names.add(new String(in.readNBytes(in.readNBytes(5)[4]), UTF_8));
                  in.skipNBytes(2);
                  client.getOutputStream().write(new byte[] {5, 0, 0, 1, 0, 0, 0, 0, 0, 0});
                  RawServer.relay(client, registry.host());
                }));
    variables.put("HTTPS_PROXY", "socks5://ci:" + SECRET + "@" + socks.host());

    assertResolves("registry.example/app");

    assertThat(names).containsExactly("ci", SECRET, "registry.example");
  }

  @Test
  void theTokenRequestUsesTheProxyTooAndOnlyTheProxySeesItsLogin() {
    variables.put("HTTPS_PROXY", "http://ci:planted%2Dsecret@" + registry.proxy());
    serve("registry.example", "auth.example")
        .demand("Bearer good", "Bearer realm=\"https://auth.example/token\"")
        .on(".*/token", request -> json("{'token':'good'}"));
    assertResolves("registry.example/app");

    registry.on(".*", request -> status(407));
    assertFails("registry.example/app", ErrorKind.UNREACHABLE);

    assertThat(registry.tunnels())
        .allMatch(head -> head.contains("Proxy-Authorization: " + BASIC))
        .map(head -> head.split(" ")[1])
        .containsExactly("registry.example:443", "auth.example:443");
    assertThat(registry.requests())
        .allMatch(request -> request.getHeaders().get("Proxy-Authorization") == null);
  }

  @ParameterizedTest
  @CsvSource({
    "407, requires a valid login",
    "403, would not connect to registry.example (HTTP 403)"
  })
  void aProxyThatRefusesIsNamed(int status, String why) {
    RawServer proxy =
        closeLater(
            new RawServer(
                client -> {
                  RawServer.head(client);
                  RawServer.write(
                      client, "HTTP/1.1 " + status + " No\r\nContent-Length: 0\r\n\r\n");
                }));
    variables.put("HTTPS_PROXY", "ci:" + SECRET + "@" + proxy.host());

    assertFails("registry.example/app", ErrorKind.UNREACHABLE)
        .contains("the proxy " + proxy.host(), why);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ftp://ci:planted-secret@proxy.example",
        "http://ci:planted-secret/@proxy.example"
      })
  void aProxyThatCannotBeUsedIsNotQuoted(String value) {
    assertFails(() -> ProxyServer.parse(value, "HTTPS_PROXY"), ErrorKind.CONFIG)
        .contains("HTTPS_PROXY");
  }
}
