package io.github.dockerdigest.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.auth.TestAuthority;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.image.Descriptor;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.Unchecked;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.assertj.core.api.AbstractStringAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * A client with its own settings and clock. All its requests go through a scripted registry's
 * proxy.
 */
abstract class RegistryFixture {
  static final String SECRET = "planted-secret";
  static final Credentials LOGIN = Credentials.basic("ci", SECRET);
  static final String BASIC = "Basic " + LOGIN.encoded();
  static final Descriptor BLOB =
      new Descriptor("", ScriptedRegistry.DIGEST, ScriptedRegistry.MANIFEST.length(), null);

  @TempDir Path home;
  final TestAuthority authority = new TestAuthority();
  final ScriptedRegistry registry = new ScriptedRegistry();
  final Map<String, String> variables = new HashMap<>();
  final List<String> insecure = new ArrayList<>();
  final Map<String, Instant> backoffs = new ConcurrentHashMap<>();
  EngineRegistryConfig engine = EngineRegistryConfig.NONE;
  Credentials credentials;
  Duration timeout = Duration.ofSeconds(30);
  Instant now = Instant.parse("2026-01-01T00:00:00Z");

  private final List<AutoCloseable> opened = new ArrayList<>(List.of(registry));
  private Registries registries;

  @BeforeEach
  final void isolate() {
    variables.put("HOME", home.toString());
    variables.put("XDG_RUNTIME_DIR", home.toString());
    variables.put("HTTPS_PROXY", registry.proxy());
    variables.put("HTTP_PROXY", registry.proxy());
    variables.put(
        "SSL_CERT_FILE", Lab.write(home.resolve("roots.pem"), authority.pem()).toString());
  }

  @AfterEach
  final void closeAll() {
    opened.forEach(each -> Unchecked.run(each::close));
  }

  /** Gives the registry a certificate for these names, from a CA among the system's roots. */
  final ScriptedRegistry serve(String... names) {
    return registry.withTls(authority, authority.issue(names).build());
  }

  /** An image of the registry on loopback. */
  final String app() {
    return registry.host() + "/team/app";
  }

  final Registries registries() {
    if (registries == null) {
      RegistrySettings settings =
          new RegistrySettings(insecure, home.resolve("certs.d"), new Environment(variables));
      registries =
          closeLater(
              new Registries(
                  settings,
                  engine,
                  backoffStore(),
                  ((InstantSource) () -> now).withZone(ZoneOffset.UTC),
                  new RequestMetrics()));
    }
    return registries;
  }

  /** Simulates a new process: drops the in-memory state and reads the settings again. */
  final void restart() {
    registries = null;
  }

  final RemoteRepository open(String image) {
    return registries()
        .open(Reference.parse(image).repository(), deadline -> Optional.ofNullable(credentials));
  }

  final Head head(String image) {
    return open(image).head(Reference.parse(image).tag(), deadline());
  }

  final Deadline deadline() {
    return Deadline.after(timeout);
  }

  final void assertResolves(String image) {
    assertThat(head(image).digest()).isEqualTo(ScriptedRegistry.DIGEST);
  }

  final AbstractStringAssert<?> assertFails(String image, ErrorKind kind) {
    return assertFails(() -> head(image), kind);
  }

  /** Returns an assertion on the error message. */
  static AbstractStringAssert<?> assertFails(ThrowingCallable action, ErrorKind kind) {
    AgentException failure = catchThrowableOfType(AgentException.class, action);
    assertThat(failure).isNotNull();
    assertThat(failure.kind()).as(failure.getMessage()).isEqualTo(kind);
    return assertThat(failure.getMessage()).doesNotContain(SECRET, LOGIN.encoded());
  }

  final <T extends AutoCloseable> T closeLater(T resource) {
    opened.add(0, resource);
    return resource;
  }

  private BackoffStore backoffStore() {
    return new BackoffStore() {
      @Override
      public Optional<Instant> until(String host) {
        return Optional.ofNullable(backoffs.get(host));
      }

      @Override
      public void remember(String host, Instant until) {
        backoffs.put(host, until);
      }
    };
  }
}
