package io.github.dockerdigest.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.dockerdigest.auth.TlsFiles;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.SmallFiles;
import java.io.File;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds PuppetDB and this node's certificates in Puppet's own files, without starting Puppet. */
public record PuppetFiles(Path confdir) {
  private static final Path UPSTREAM = Path.of("/etc/puppetlabs/puppet");
  private static final Path DEBIAN = Path.of("/etc/puppet");
  private static final Pattern SECTION = Pattern.compile("\\[(.*)]");
  private static final Pattern SETTING =
      Pattern.compile("(\\w+)\\s*=\\s*[\"']?(.*?)[\"']?\\s*(\\{.*})?");

  public static PuppetFiles defaultLocation() {
    return new PuppetFiles(Files.exists(UPSTREAM) || !Files.exists(DEBIAN) ? UPSTREAM : DEBIAN);
  }

  public List<URI> servers(Function<String, URI> parser) {
    Path file = confdir.resolve("puppetdb.conf");
    String urls = read(file).getOrDefault("main.server_urls", "");
    if (urls.replace(",", "").isBlank()) {
      throw new AgentException(
          ErrorCode.INVALID_PUPPET_CONFIG,
          "PuppetDB's address is unknown: %s has no server_urls; set --puppetdb-url"
              .formatted(file));
    }
    try {
      return Pattern.compile("\\s*,\\s*").splitAsStream(urls).map(parser).toList();
    } catch (AgentException invalid) {
      throw invalid.within(file.toString());
    }
  }

  public TlsFiles certificates() {
    Map<String, String> conf = read(confdir.resolve("puppet.conf"));
    String vardir =
        setting(conf, "vardir")
            .orElse(confdir.equals(DEBIAN) ? "/var/cache/puppet" : "/opt/puppetlabs/puppet/cache");
    Path ssldir =
        Path.of(
            setting(conf, "ssldir")
                .orElse(confdir.equals(DEBIAN) ? "/var/lib/puppet/ssl" : "$confdir/ssl")
                .replace("$vardir", vardir)
                .replace("$confdir", confdir.toString()));
    Path keys = ssldir.resolve("private_keys");
    String file =
        setting(conf, "certname").map(name -> name + ".pem").orElseGet(() -> onlyKey(keys));
    Path certs = ssldir.resolve("certs");
    return new TlsFiles(
        List.of(certs.resolve("ca.pem")),
        List.of(new TlsFiles.ClientPair(certs.resolve(file), keys.resolve(file))));
  }

  /**
   * Puppet's default certname comes from Facter, so it is taken from the name of the only private
   * key instead.
   */
  private static String onlyKey(Path keys) {
    List<String> names =
        Stream.ofNullable(keys.toFile().listFiles())
            .flatMap(Arrays::stream)
            .map(File::getName)
            .filter(name -> name.endsWith(".pem"))
            .toList();
    if (names.size() != 1) {
      throw new AgentException(
          ErrorCode.INVALID_PUPPET_CONFIG,
          names.isEmpty()
              ? "found no private key for this node in %s; run as root, or set --puppet-confdir"
                  .formatted(keys)
              : "%s contains several keys; set certname in puppet.conf".formatted(keys));
    }
    return names.get(0);
  }

  private static Optional<String> setting(Map<String, String> conf, String name) {
    return Stream.of("agent.", "main.", "server.")
        .flatMap(section -> Stream.ofNullable(conf.get(section + name)))
        .findFirst();
  }

  /** Returns an INI file's settings, keyed by {@code section.name}. */
  private static Map<String, String> read(Path file) {
    Map<String, String> settings = new HashMap<>();
    String section = "main";
    String text = Files.notExists(file) ? "" : new String(SmallFiles.read(file), UTF_8);
    for (String line : text.lines().map(String::strip).toList()) {
      Matcher heading = SECTION.matcher(line);
      Matcher setting = SETTING.matcher(line);
      if (heading.matches()) {
        section = heading.group(1);
      } else if (setting.matches()) {
        settings.put(section + "." + setting.group(1), setting.group(2));
      }
    }
    return settings;
  }
}
