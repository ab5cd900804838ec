package io.github.dockerdigest.settings;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Spelling;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.spec.PolicySettings;
import io.github.dockerdigest.spec.UpdatePolicy;
import io.github.dockerdigest.spec.VerifyRules;
import io.github.dockerdigest.spec.VersionRange;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The validated value of every setting. */
public final class Settings {
  private static final String CONFIG_VARIABLE = "DOCKER_DIGEST_CONFIG";
  private static final Path DEFAULT_FILE = Path.of("/etc/docker-digest/config.yaml");

  private final Map<Setting<?>, List<RawValue>> given;
  private final Map<Reference, UpdatePolicy> entries;
  private final Path file;
  private final Environment environment;

  private Settings(
      Map<Setting<?>, List<RawValue>> given,
      Map<Reference, UpdatePolicy> entries,
      Path file,
      Environment environment) {
    this.given = given;
    this.entries = entries;
    this.file = file;
    this.environment = environment;
  }

  /**
   * An invalid value is an error even if another source overrides it.
   *
   * @param file from {@code --config}; only such a file must exist, as Puppet may not have written
   *     the default one yet
   */
  public static Settings load(
      Map<Setting<?>, List<String>> flags, @Nullable Path file, Environment environment) {
    Path path =
        file != null
            ? file
            : environment.get(CONFIG_VARIABLE).map(SettingValues::path).orElse(DEFAULT_FILE);
    Map<Setting<?>, List<RawValue>> fromFlags = new HashMap<>();
    flags.forEach((setting, texts) -> fromFlags.put(setting, at(setting.flag(), texts)));
    Map<Setting<?>, List<RawValue>> given = new HashMap<>();
    Map<Reference, UpdatePolicy> entries = new HashMap<>();
    for (Map<Setting<?>, List<RawValue>> source :
        List.of(
            file == null && Files.notExists(path)
                ? Map.<Setting<?>, List<RawValue>>of()
                : SettingsFile.read(path),
            fromVariables(environment),
            fromFlags)) {
      source.forEach((setting, values) -> values.forEach(value -> value.as(setting)));
      given.putAll(source);
      // A flag or a variable replaces the list of images, but not their settings in the file.
      source
          .getOrDefault(Setting.IMAGES, List.of())
          .forEach(
              image -> entries.merge(image.as(Setting.IMAGES), image.policy(), UpdatePolicy::over));
    }
    secrets(given).forEach(source -> source.forEach(given::putIfAbsent));
    requireDistinctTargets(given.getOrDefault(Setting.COPIES, List.of()));
    return new Settings(given, entries, path, environment);
  }

  /** For a setting that has a default. */
  public <T> T get(Setting<T> setting) {
    return find(setting).orElseGet(() -> setting.parser().apply(setting.defaultValue()));
  }

  public <T> Optional<T> find(Setting<T> setting) {
    return all(setting).stream().findFirst();
  }

  public <T> List<T> all(Setting<T> setting) {
    return given.getOrDefault(setting, List.of()).stream().map(value -> value.as(setting)).toList();
  }

  public PolicySettings policies() {
    Map<String, String> general = new HashMap<>();
    for (Setting<?> key : Setting.POLICY) {
      given.getOrDefault(key, List.of()).forEach(value -> general.put(key.name(), value.text()));
    }
    if (get(Setting.NO_ROLLBACK)) {
      general.put(PolicyKey.ROLLBACK.name(), "false");
    }
    UpdatePolicy policy = new UpdatePolicy(general);
    return new PolicySettings(
        policy,
        policy.only(
            VersionRange.KEYS.stream()
                .filter(key -> fromFlag(Setting.of(key)).isPresent())
                .toList()),
        all(Setting.IMAGES),
        entries,
        find(Setting.GROUPS).orElse(List.of()),
        get(Setting.SELECT));
  }

  /** Empty unless a command-line flag sets the value. */
  public <T> Optional<T> fromFlag(Setting<T> setting) {
    return given.getOrDefault(setting, List.of()).stream()
        .filter(value -> value.place().equals(setting.flag()))
        .map(value -> value.as(setting))
        .findFirst();
  }

  /** The file in which the Puppet class {@code docker_image_digest} lists its copies. */
  public Path puppetCopies() {
    return file.resolveSibling("puppet-copies.json");
  }

  public Path socket() {
    Optional<String> runtime =
        Environment.isRoot() ? Optional.empty() : environment.get("XDG_RUNTIME_DIR");
    return find(Setting.SOCKET)
        .orElse(Path.of(runtime.orElse("/run"), "docker-digest", "agent.sock"));
  }

  public VerifyRules verifyRules() {
    return find(Setting.VERIFY).orElse(VerifyRules.NONE);
  }

  public Path stateDirectory() {
    return find(Setting.STATE_DIR)
        .orElseGet(
            () ->
                Environment.isRoot()
                    ? Path.of("/var/lib/docker-digest")
                    : environment
                        .get("XDG_STATE_HOME")
                        .map(Path::of)
                        .orElse(environment.home().resolve(".local/state"))
                        .resolve("docker-digest"));
  }

  /**
   * Reads each {@code secrets-file}. One that this user may not read is skipped, but a missing one
   * is an error.
   */
  private static List<Map<Setting<?>, List<RawValue>>> secrets(
      Map<Setting<?>, List<RawValue>> given) {
    return given.getOrDefault(Setting.SECRETS_FILE, List.of()).stream()
        .map(value -> value.as(Setting.SECRETS_FILE))
        .filter(file -> Files.isReadable(file) || Files.notExists(file))
        .map(SettingsFile::read)
        .toList();
  }

  private static Map<Setting<?>, List<RawValue>> fromVariables(Environment environment) {
    requireNoTypos(environment);
    Map<Setting<?>, List<RawValue>> given = new HashMap<>();
    for (Setting<?> setting : Setting.ALL) {
      environment
          .get(setting.variable())
          .map(
              text ->
                  setting.form() == Setting.Form.LIST
                      ? List.of(text.strip().split("[,\\s]+"))
                      : List.of(text))
          .ifPresent(texts -> given.put(setting, at(setting.variable(), texts)));
    }
    return given;
  }

  /**
   * Other programs use the same environment, so only a name that is close to a setting counts as a
   * typo.
   */
  private static void requireNoTypos(Environment environment) {
    int prefix = Setting.VARIABLE_PREFIX.length();
    List<String> known =
        Stream.concat(Setting.ALL.stream().map(Setting::variable), Stream.of(CONFIG_VARIABLE))
            .map(variable -> variable.substring(prefix))
            .toList();
    for (String variable : environment.variables().keySet()) {
      // DOCKER_DIGEST_TO shows that a hook started this process. A hook also gets
      // DOCKER_DIGEST_IMAGE, which would look like a typo of DOCKER_DIGEST_IMAGES.
      if (variable.startsWith(Setting.VARIABLE_PREFIX)
          && environment.get("DOCKER_DIGEST_TO").isEmpty()
          && !known.contains(variable.substring(prefix))) {
        Optional<String> suggestion = Spelling.nearest(variable.substring(prefix), known);
        if (suggestion.isPresent()) {
          throw new AgentException(
              ErrorCode.INVALID_SETTING,
              variable
                  + " is not a setting; did you mean "
                  + Setting.VARIABLE_PREFIX
                  + suggestion.get()
                  + "?");
        }
      }
    }
  }

  /** Two copies to one tag would overwrite each other for ever. */
  private static void requireDistinctTargets(List<RawValue> copies) {
    Set<Reference> targets = new HashSet<>();
    for (RawValue copy : copies) {
      Reference target = copy.as(Setting.COPIES).target();
      if (!targets.add(target)) {
        throw new AgentException(
            ErrorCode.INVALID_SETTING,
            "%s: %s is the target of two copies; remove one"
                .formatted(copy.place(), target.familiar()));
      }
    }
  }

  private static List<RawValue> at(String place, List<String> texts) {
    return texts.stream().map(text -> new RawValue(text, place)).toList();
  }
}
