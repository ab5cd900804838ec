package io.github.dockerdigest.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.image.Repository;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks up credentials in Docker's locations, and then in Podman's. Each source is read at most
 * once, so create a new instance for each request to see a later {@code docker login}.
 */
public final class Keychain {
  private static final Logger LOG = LoggerFactory.getLogger(Keychain.class);
  private static final String VARIABLE = "DOCKER_AUTH_CONFIG";

  private final Environment environment;
  private final Map<Path, ConfigFile> files = new ConcurrentHashMap<>();
  private final Map<List<String>, CredentialHelper> helpers = new ConcurrentHashMap<>();

  public Keychain(Environment environment) {
    this.environment = environment;
  }

  public Optional<Credentials> find(Repository repository, Deadline deadline) {
    return login(repository, deadline).map(Login::credentials);
  }

  /** Like {@link #find}, but also returns the source. */
  public Optional<Login> login(Repository repository, Deadline deadline) {
    List<Supplier<Optional<Login>>> sources = new ArrayList<>();
    environment
        .get(VARIABLE)
        .ifPresent(
            json ->
                sources.add(
                    () -> ConfigFile.parse(VARIABLE, json.getBytes(UTF_8)).login(repository)));
    for (Path file : paths()) {
      sources.add(() -> in(files.computeIfAbsent(file, ConfigFile::read), repository, deadline));
    }
    Optional<Login> login = first(sources);
    LOG.debug("login for {}: {}", repository, login.map(Login::source).orElse("none"));
    return login;
  }

  /** A broken source is an error only if no other source has credentials. */
  private static Optional<Login> first(List<Supplier<Optional<Login>>> sources) {
    List<AgentException> failures = new ArrayList<>();
    for (Supplier<Optional<Login>> source : sources) {
      try {
        Optional<Login> login = source.get();
        if (login.isPresent()) {
          return login;
        }
      } catch (AgentException failure) {
        LOG.debug("skipping a source of credentials: {}", failure.getMessage());
        failures.add(failure);
      }
    }
    if (!failures.isEmpty()) {
      throw failures.get(0);
    }
    return Optional.empty();
  }

  /**
   * If a file configures a helper, a password in the same file is stale and is not used as a
   * fallback.
   */
  private Optional<Login> in(ConfigFile file, Repository repository, Deadline deadline) {
    Optional<String> helper = file.helper(repository);
    if (helper.isEmpty()) {
      return file.login(repository);
    }
    String server = ServerNames.key(repository);
    return helpers
        .computeIfAbsent(
            List.of(helper.get(), server),
            key -> new CredentialHelper(helper.get(), server, file.source(), environment))
        .login(deadline);
  }

  private List<Path> paths() {
    Path docker = environment.dockerConfig().resolve("config.json");
    Path runtime =
        environment
            .get("XDG_RUNTIME_DIR")
            .map(directory -> Path.of(directory, "containers"))
            .orElseGet(() -> Path.of("/run/containers", UserDirectories.uid()));
    return environment
        .get("REGISTRY_AUTH_FILE")
        .map(file -> List.of(docker, Path.of(file)))
        .orElseGet(
            () ->
                List.of(
                    docker,
                    runtime.resolve("auth.json"),
                    UserDirectories.config(environment).resolve("containers/auth.json")));
  }
}
