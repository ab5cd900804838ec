package io.github.dockerdigest.settings;

import io.github.dockerdigest.base.Durations;
import io.github.dockerdigest.base.Spelling;
import io.github.dockerdigest.image.Copy;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Event;
import io.github.dockerdigest.spec.Group;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.spec.Select;
import io.github.dockerdigest.spec.Values;
import io.github.dockerdigest.spec.VerifyRules;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One setting: a flag, an environment variable and a key in the file, all of one name.
 *
 * @param label the placeholder for the value in {@code --help}, such as {@code DIR}
 * @param defaultValue as a user would write it; empty for none
 */
public record Setting<T>(
    String name,
    Form form,
    String label,
    String defaultValue,
    String help,
    Function<String, T> parser) {

  /** How many values a setting takes. */
  public enum Form {
    SWITCH,
    VALUE,
    LIST,
    /** A YAML map or list. In a flag or a variable it is written on one line. */
    MAP
  }

  public static final Setting<Path> STATE_DIR =
      new Setting<>(
          "state-dir",
          Form.VALUE,
          "DIR",
          "",
          "Where state is kept (default: /var/lib/docker-digest for root, else under"
              + " XDG_STATE_HOME).",
          SettingValues::path);
  public static final Setting<Duration> TIMEOUT =
      time(
          "timeout",
          "30s",
          "The deadline for checking one image, or one engine request.",
          Durations::parsePositive);
  public static final Setting<Duration> PULL_TIMEOUT =
      time("pull-timeout", "30m", "The deadline for pulling one image.", Durations::parsePositive);
  public static final Setting<Duration> LOCK_TIMEOUT =
      time("lock-timeout", "10m", "How long to wait for a conflicting run.", Durations::parse);
  public static final Setting<String> ALLOW_INSECURE_REGISTRY =
      new Setting<>(
          "allow-insecure-registry",
          Form.LIST,
          "HOST",
          "",
          "A registry that may use an unverified certificate, or HTTP. Repeatable.",
          SettingValues::registry);
  public static final Setting<Path> CERTS_DIR =
      new Setting<>(
          "certs-dir",
          Form.VALUE,
          "DIR",
          "/etc/docker/certs.d",
          "Registries' CAs and client certificates.",
          SettingValues::path);
  public static final Setting<String> REGISTRY_MIRROR =
      new Setting<>(
          "registry-mirror",
          Form.LIST,
          "URL",
          "",
          "A Docker Hub mirror, or 'none' (default: the engine's). Repeatable.",
          SettingValues::mirror);
  public static final Setting<Platform> PLATFORM = of(PolicyKey.PLATFORM);
  public static final Setting<Boolean> NO_ROLLBACK =
      toggle("no-rollback", "The same as --rollback=false, for images whose start migrates data.");
  public static final Setting<Integer> PARALLEL =
      new Setting<>(
          "parallel",
          Form.VALUE,
          "N",
          "8",
          "How many updates run at once.",
          Values::parsePositiveCount);
  public static final Setting<Select> SELECT =
      new Setting<>(
          "select",
          Form.VALUE,
          "WHICH",
          "all",
          "Update `all` workloads, or those `labelled` docker-digest.enable=true.",
          text -> Values.parseChoice(Select.class, text));
  public static final Setting<Reference> IMAGES =
      new Setting<>(
          "images",
          Form.LIST,
          "IMAGE",
          "",
          "Images to follow even if no container uses them.",
          Reference::parse);
  public static final Setting<List<Group>> GROUPS =
      new Setting<>(
          "groups",
          Form.MAP,
          "GROUPS",
          "",
          "Images that are updated and rolled back together, as '{shop: {images: [api:1,"
              + " web:1]}}'.",
          Group::parseAll);
  public static final Setting<VerifyRules> VERIFY =
      new Setting<>(
          "verify",
          Form.MAP,
          "RULES",
          "",
          "Required signatures, as '{example.com/shop/*: {keys: [/etc/shop.pub]}}'.",
          VerifyRules::parse);
  public static final Setting<Path> SOCKET =
      new Setting<>(
          "socket",
          Form.VALUE,
          "PATH",
          "",
          "The socket of 'serve' (default: /run/docker-digest/agent.sock for root, else under"
              + " XDG_RUNTIME_DIR).",
          SettingValues::path);
  public static final Setting<Duration> TAG_RESOLUTION_INTERVAL =
      time(
          "tag-resolution-interval",
          "5m",
          "How often 'serve' checks each tag.",
          Durations::parsePositive);
  public static final Setting<InetSocketAddress> LISTEN =
      new Setting<>(
          "listen",
          Form.VALUE,
          "HOST:PORT",
          "",
          "Serve /healthz, /metrics and /webhook here.",
          SettingValues::address);
  public static final Setting<Path> WEBHOOK_SECRET_FILE =
      new Setting<>(
          "webhook-secret-file",
          Form.VALUE,
          "FILE",
          "",
          "Accept webhooks with this file's secret.",
          SettingValues::path);
  public static final Setting<Path> SECRETS_FILE =
      new Setting<>(
          "secrets-file",
          Form.LIST,
          "FILE",
          "",
          "Read more settings from this file, if the user has permission to read it.",
          SettingValues::path);
  public static final Setting<URI> NOTIFY_URL =
      new Setting<>(
          "notify-url",
          Form.VALUE,
          "URL",
          "",
          "Post notifications here, as JSON.",
          SettingValues::secretUrl);
  public static final Setting<String> NOTIFY_COMMAND =
      new Setting<>(
          "notify-command",
          Form.LIST,
          "ARGUMENT",
          "",
          "A program that gets each notification on stdin. Give its arguments as further values.",
          argument -> argument);
  public static final Setting<List<String>> NOTIFY_EVENTS =
      new Setting<>(
          "notify-events",
          Form.LIST,
          "EVENT",
          "",
          "Send only these events, or 'none'. Repeatable.",
          Setting::events);
  public static final Setting<String> LOG_FORMAT =
      new Setting<>(
          "log-format",
          Form.VALUE,
          "FORMAT",
          "text",
          "The log format: text or json.",
          SettingValues::logFormat);
  public static final Setting<Copy> COPIES =
      new Setting<>(
          "copies",
          Form.LIST,
          "SOURCE=TARGET",
          "",
          "Tags to keep copied to another registry.",
          Copy::parse);
  public static final Setting<String> RESOLVER_USER =
      new Setting<>(
          "resolver-user",
          Form.VALUE,
          "USER",
          "puppet",
          "The user who compiles catalogs, or 'none'.",
          SettingValues::user);
  public static final Setting<URI> PUPPETDB_URL =
      new Setting<>(
          "puppetdb-url",
          Form.LIST,
          "URL",
          "",
          "Where PuppetDB is (default: server_urls in puppetdb.conf). Repeatable.",
          SettingValues::server);
  public static final Setting<Path> PUPPET_CONFDIR =
      new Setting<>(
          "puppet-confdir",
          Form.VALUE,
          "DIR",
          "",
          "Where puppet.conf and puppetdb.conf are (default: /etc/puppetlabs/puppet or"
              + " /etc/puppet).",
          SettingValues::path);
  public static final Setting<Boolean> DEBUG = toggle("debug", "Log each request on stderr.");

  /** The per-image keys. As settings, they apply to every image. */
  public static final List<Setting<?>> POLICY =
      PolicyKey.ALL.stream().<Setting<?>>map(Setting::of).toList();

  /** The settings for how this host reaches registries and runs updates. */
  public static final List<Setting<?>> UPDATES =
      List.of(
          STATE_DIR,
          TIMEOUT,
          PULL_TIMEOUT,
          LOCK_TIMEOUT,
          PARALLEL,
          SELECT,
          ALLOW_INSECURE_REGISTRY,
          CERTS_DIR,
          REGISTRY_MIRROR,
          NO_ROLLBACK);

  public static final List<Setting<?>> ALL =
      Stream.<List<Setting<?>>>of(
              UPDATES,
              POLICY,
              List.of(
                  IMAGES,
                  GROUPS,
                  VERIFY,
                  COPIES,
                  SOCKET,
                  TAG_RESOLUTION_INTERVAL,
                  LISTEN,
                  WEBHOOK_SECRET_FILE,
                  NOTIFY_URL,
                  NOTIFY_COMMAND,
                  NOTIFY_EVENTS,
                  SECRETS_FILE,
                  LOG_FORMAT,
                  RESOLVER_USER,
                  PUPPETDB_URL,
                  PUPPET_CONFDIR,
                  DEBUG))
          .flatMap(List::stream)
          .toList();

  static final String VARIABLE_PREFIX = "DOCKER_DIGEST_";

  public static <T> Setting<T> of(PolicyKey<T> key) {
    return new Setting<>(
        key.name(),
        key.takesMap() ? Form.MAP : Form.VALUE,
        key.label(),
        key.defaultValue(),
        key.help(),
        key.parser());
  }

  public String flag() {
    return "--" + name;
  }

  public String variable() {
    return VARIABLE_PREFIX + name.toUpperCase(Locale.ROOT).replace('-', '_');
  }

  private static Setting<Duration> time(
      String name, String defaultValue, String help, Function<String, Duration> parser) {
    return new Setting<>(name, Form.VALUE, "TIME", defaultValue, help, parser);
  }

  private static List<String> events(String text) {
    List<String> known =
        Stream.concat(
                Stream.of(Event.Action.values()).map(Event.Action::toString),
                Stream.of("available", "degraded", "recovered", "none"))
            .toList();
    List<String> names = Stream.of(text.split(",", -1)).map(String::strip).toList();
    for (String name : names) {
      if (!known.contains(name)) {
        throw Values.invalid(
            name, "is not one of " + String.join(", ", known) + Spelling.suggestion(name, known));
      }
    }
    return names;
  }

  private static Setting<Boolean> toggle(String name, String help) {
    return new Setting<>(name, Form.SWITCH, "", "false", help, Values::parseBoolean);
  }
}
