package io.github.dockerdigest.api;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Durations;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.spec.Ensure;
import io.github.dockerdigest.spec.Window;
import io.github.dockerdigest.state.Declared;
import io.github.dockerdigest.sync.Resource;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a RESOURCE of the protocol. */
final class Resources {
  private Resources() {}

  static Resource read(JsonNode json) {
    Fields fields = new Fields(json);
    Resource resource =
        new Resource(
            fields.required("image", Reference::parse),
            declared(fields),
            login(fields, ""),
            fields.choice("on_error", "fail", "warn").orElse(false),
            fields.choice("noop", "true", "false").orElse(false));
    fields.requireNoOthers();
    return resource;
  }

  /** Empty for one that is wrong, which fails when its own turn comes. */
  static Optional<Resource> tryRead(JsonNode json) {
    try {
      return Optional.of(read(json));
    } catch (AgentException failure) {
      return Optional.empty();
    }
  }

  private static Declared declared(Fields fields) {
    return new Declared(
        fields.value("ensure", Ensure::parse).orElse(Ensure.LATEST),
        fields.list("local_tags", Reference::parse),
        fields.list("containers", Function.identity()),
        fields.list("services", Function.identity()),
        fields.isEmptyList("containers"),
        fields.isEmptyList("services"),
        fields.value("platform", Platform::parse).orElse(null),
        fields.value("min_age", Durations::parse).orElse(null),
        fields.value("splay", Durations::parse).orElse(null),
        fields.value("window", Window::parse).orElse(null),
        fields.value("health_timeout", Durations::parsePositive).orElse(null),
        fields.choice("rollback", "true", "false").orElse(null),
        fields.value("unit_prefix", Function.identity()).orElse(null),
        fields.value("soak", Durations::parse).orElse(null),
        fields.choice("staged", "true", "false").orElse(false),
        fields.choice("between_runs", "true", "false").orElse(false),
        login(fields, "").isPresent(),
        fields.choice("discovered", "true", "false").orElse(false),
        related(fields),
        null);
  }

  private static Declared.@Nullable Related related(Fields fields) {
    Declared.Related related =
        new Declared.Related(
            fields.list("docker_runs", Text::printable),
            fields.list("docker_composes", Text::printable));
    return related.equals(Declared.Related.NOTHING) ? null : related;
  }

  static Optional<Credentials> login(Fields fields, String prefix) {
    Optional<String> username = fields.value(prefix + "username", Function.identity());
    Optional<String> password = fields.value(prefix + "password", Function.identity());
    if (username.isPresent() != password.isPresent()) {
      throw new AgentException(
          ErrorKind.CONFIG,
          "%susername and %spassword go together; give both, or neither to use Docker's own login"
              .formatted(prefix, prefix));
    }
    return username.map(name -> Credentials.basic(name, password.orElseThrow()));
  }
}
