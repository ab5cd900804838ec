package io.github.dockerdigest.settings;

import io.github.dockerdigest.base.Durations;
import io.github.dockerdigest.image.Copy;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.spec.Action;
import io.github.dockerdigest.spec.Window;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/**
 * One setting: a flag, an environment variable and a key in the file, all of one name.
 *
 * @param fallback the default, as a user would write it; empty for none
 */
public record Setting<T>(
    String name,
    Form form,
    String label,
    String fallback,
    String help,
    Function<String, T> parser) {

  /** How many values a setting takes. */
  public enum Form {
    SWITCH,
    VALUE,
    LIST
  }

  public static final Setting<Path> STATE_DIR =
      new Setting<>(
          "state-dir",
          Form.VALUE,
          "DIR",
          "",
          "Where results, history and the journal are kept (default: /var/lib/docker-digest for"
              + " root, else the XDG state directory).",
          Values::path);
  public static final Setting<Duration> TIMEOUT =
      time(
          "timeout",
          "30s",
          "The deadline for checking one image, retries included.",
          Durations::parsePositive);
  public static final Setting<Duration> PULL_TIMEOUT =
      time("pull-timeout", "30m", "The deadline for pulling one image.", Durations::parsePositive);
  public static final Setting<Duration> LOCK_TIMEOUT =
      time(
          "lock-timeout",
          "10m",
          "How long to wait for another run that is changing this host.",
          Durations::parse);
  public static final Setting<String> ALLOW_INSECURE_REGISTRY =
      new Setting<>(
          "allow-insecure-registry",
          Form.LIST,
          "HOST",
          "",
          "A registry that may use an unverified certificate, or HTTP. Repeatable.",
          Values::registry);
  public static final Setting<Path> CERTS_DIR =
      new Setting<>(
          "certs-dir",
          Form.VALUE,
          "DIR",
          "/etc/docker/certs.d",
          "Registries' CAs and client certificates.",
          Values::path);
  public static final Setting<String> REGISTRY_MIRROR =
      new Setting<>(
          "registry-mirror",
          Form.LIST,
          "URL",
          "",
          "A mirror of Docker Hub to ask in place of the engine's, or 'none'. Repeatable.",
          Values::mirror);
  public static final Setting<Platform> PLATFORM =
      new Setting<>(
          "platform",
          Form.VALUE,
          "OS/ARCH",
          "",
          "The platform to follow (default: the local image's, else the engine's).",
          Platform::parse);
  public static final Setting<Duration> MIN_AGE =
      time(
          "min-age",
          "0s",
          "Deploy only content that this host has seen for this long.",
          Durations::parse);
  public static final Setting<Duration> SPLAY =
      time(
          "splay",
          "0s",
          "Add a share of this, fixed per host, to the minimum age.",
          Durations::parse);
  public static final Setting<Window> WINDOW =
      new Setting<>(
          "window",
          Form.VALUE,
          "WHEN",
          "always",
          "When updates may go out, such as 'Mon-Fri 02:00-04:00 Europe/Berlin'.",
          Window::parse);
  public static final Setting<Duration> HEALTH_TIMEOUT =
      time(
          "health-timeout",
          "60s",
          "How long a new container's health check may take to pass.",
          Durations::parsePositive);
  public static final Setting<Duration> SETTLE =
      time(
          "settle",
          "2s",
          "How long a new container without a health check must stay up.",
          Durations::parse);
  public static final Setting<Boolean> NO_ROLLBACK =
      toggle(
          "no-rollback", "Leave a failed update in place, for images whose start migrates data.");
  public static final Setting<Integer> KEEP =
      new Setting<>(
          "keep", Form.VALUE, "N", "1", "How many earlier images stay on the host.", Values::count);
  public static final Setting<String> UNIT_PREFIX =
      new Setting<>(
          "unit-prefix",
          Form.VALUE,
          "TEXT",
          "docker-",
          "What comes before a container's name in its systemd unit's name.",
          Values::unitPrefix);
  public static final Setting<Reference> IMAGES =
      new Setting<>(
          "images",
          Form.LIST,
          "IMAGE",
          "",
          "Images to follow even where no container uses them.",
          Reference::parse);
  public static final Setting<Path> SOCKET =
      new Setting<>(
          "socket",
          Form.VALUE,
          "PATH",
          "",
          "The resident agent's socket (default: /run/docker-digest/agent.sock).",
          Values::path);
  public static final Setting<Duration> TAG_RESOLUTION_INTERVAL =
      time(
          "tag-resolution-interval",
          "5m",
          "How often each tag is resolved.",
          Durations::parsePositive);
  public static final Setting<Action> ACTION =
      new Setting<>(
          "action",
          Form.VALUE,
          "ACTION",
          "report",
          "What to do about a real change: report, pull or restart.",
          Action::parse);
  public static final Setting<InetSocketAddress> LISTEN =
      new Setting<>(
          "listen",
          Form.VALUE,
          "HOST:PORT",
          "",
          "Serve /healthz, /metrics and /webhook here.",
          Values::address);
  public static final Setting<Path> WEBHOOK_SECRET_FILE =
      new Setting<>(
          "webhook-secret-file",
          Form.VALUE,
          "FILE",
          "",
          "Accept webhooks that have the secret in this file.",
          Values::path);
  public static final Setting<Path> SECRETS_FILE =
      new Setting<>(
          "secrets-file",
          Form.LIST,
          "FILE",
          "",
          "Read more settings from this file, unless this user may not.",
          Values::path);
  public static final Setting<URI> NOTIFY_URL =
      new Setting<>(
          "notify-url",
          Form.VALUE,
          "URL",
          "",
          "Post updates, rollbacks and degradations here, as JSON.",
          Values::secretUrl);
  public static final Setting<String> LOG_FORMAT =
      new Setting<>(
          "log-format",
          Form.VALUE,
          "FORMAT",
          "text",
          "The log's form: text or json.",
          Values::logFormat);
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
          "Who compiles catalogs, and gets a socket that only resolves; or 'none'.",
          Values::user);
  public static final Setting<URI> PUPPETDB_URL =
      new Setting<>(
          "puppetdb-url",
          Form.LIST,
          "URL",
          "",
          "Where PuppetDB is (default: server_urls in puppetdb.conf). Repeatable.",
          Values::server);
  public static final Setting<Path> PUPPET_CONFDIR =
      new Setting<>(
          "puppet-confdir",
          Form.VALUE,
          "DIR",
          "",
          "Where puppet.conf and puppetdb.conf are (default: /etc/puppetlabs/puppet or"
              + " /etc/puppet).",
          Values::path);
  public static final Setting<Boolean> DEBUG = toggle("debug", "Log each request on stderr.");

  public static final List<Setting<?>> ALL =
      List.of(
          STATE_DIR,
          TIMEOUT,
          PULL_TIMEOUT,
          LOCK_TIMEOUT,
          ALLOW_INSECURE_REGISTRY,
          CERTS_DIR,
          REGISTRY_MIRROR,
          PLATFORM,
          MIN_AGE,
          SPLAY,
          WINDOW,
          HEALTH_TIMEOUT,
          SETTLE,
          NO_ROLLBACK,
          KEEP,
          UNIT_PREFIX,
          IMAGES,
          COPIES,
          SOCKET,
          TAG_RESOLUTION_INTERVAL,
          ACTION,
          LISTEN,
          WEBHOOK_SECRET_FILE,
          NOTIFY_URL,
          SECRETS_FILE,
          LOG_FORMAT,
          RESOLVER_USER,
          PUPPETDB_URL,
          PUPPET_CONFDIR,
          DEBUG);

  /** Those of the resident agent and of a fleet, which mean nothing to a sync. */
  public static final List<Setting<?>> RESIDENT_AND_FLEET =
      List.of(
          SOCKET,
          TAG_RESOLUTION_INTERVAL,
          ACTION,
          LISTEN,
          WEBHOOK_SECRET_FILE,
          NOTIFY_URL,
          SECRETS_FILE,
          LOG_FORMAT,
          RESOLVER_USER,
          PUPPETDB_URL,
          PUPPET_CONFDIR);

  static final String VARIABLE_PREFIX = "DOCKER_DIGEST_";

  public String flag() {
    return "--" + name;
  }

  public String variable() {
    return VARIABLE_PREFIX + name.toUpperCase(Locale.ROOT).replace('-', '_');
  }

  private static Setting<Duration> time(
      String name, String fallback, String help, Function<String, Duration> parser) {
    return new Setting<>(name, Form.VALUE, "TIME", fallback, help, parser);
  }

  private static Setting<Boolean> toggle(String name, String help) {
    return new Setting<>(name, Form.SWITCH, "", "false", help, Values::toggle);
  }
}
