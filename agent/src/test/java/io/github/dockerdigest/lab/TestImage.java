package io.github.dockerdigest.lab;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.MediaTypes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * An image for one platform: busybox, and a layer with {@code /version}. Its container waits, and
 * ends at once on SIGTERM. Equal values give equal digests.
 */
public record TestImage(
    Map<String, String> files,
    ObjectNode settings,
    String platform,
    boolean oci,
    int compression,
    String created)
    implements Artifact {
  public static final String HOST_ARCHITECTURE =
      System.getProperty("os.arch").equals("aarch64") ? "arm64" : "amd64";
  public static final String OTHER_ARCHITECTURE =
      HOST_ARCHITECTURE.equals("arm64") ? "amd64" : "arm64";
  public static final String WAIT = "trap 'exit 0' TERM; sleep 86400 & wait";
  public static final String VERSION_LABEL = "org.opencontainers.image.version";

  public static TestImage version(String version) {
    ObjectNode settings = Json.object();
    settings.putArray("Env").add("PATH=/bin");
    settings.putObject("Labels").put(VERSION_LABEL, version);
    return new TestImage(
            Map.of("version", version),
            settings,
            "linux/" + HOST_ARCHITECTURE,
            true,
            1,
            "2026-01-01T00:00:00Z")
        .running(WAIT);
  }

  /** Sets fields of the config's run settings, from JSON with single quotes. */
  public TestImage with(String json) {
    return withSettings(settings.deepCopy().setAll((ObjectNode) Lab.json(json)));
  }

  /** Sets the command to a shell script. */
  public TestImage running(String script) {
    ObjectNode changed = settings.deepCopy();
    changed.putArray("Cmd").add("sh").add("-c").add(script);
    return withSettings(changed);
  }

  /** Adds a health check that runs every 100 ms. */
  public TestImage healthyIf(String script) {
    ObjectNode changed = settings.deepCopy();
    ObjectNode check = changed.putObject("Healthcheck").put("Interval", 100_000_000);
    check.put("Retries", 3).putArray("Test").add("CMD-SHELL").add(script);
    return withSettings(changed);
  }

  /**
   * Exits with status 3. Its health check neither passes nor runs out of retries, so the agent
   * waits for the exit however busy the machine is.
   */
  public TestImage exiting() {
    return running("echo last words; exit 3")
        .with("{'Healthcheck':{'Test':['CMD','false'],'Interval':3600000000000}}");
  }

  /** Runs until one of the files exists, and then exits with status 3. */
  public TestImage crashingOnceExists(String... files) {
    String test =
        Stream.of(files).map(file -> "test -e " + file).collect(Collectors.joining(" || "));
    return running(
        "trap 'exit 0' TERM; until "
            + test
            + "; do sleep 0.3 & wait; done; echo last words; exit 3");
  }

  /** Exits only in a container that has this variable. */
  public TestImage exitingIfSet(String variable) {
    String unset = "test -z \"$" + variable + "\"";
    return running(unset + " || exit 3; " + WAIT).healthyIf(unset);
  }

  public TestImage withFile(String path, String content) {
    Map<String, String> more = new HashMap<>(files);
    more.put(path, content);
    return new TestImage(more, settings, platform, oci, compression, created);
  }

  public TestImage createdOn(String date) {
    return createdAt(date + "T00:00:00Z");
  }

  public TestImage createdAt(String time) {
    return new TestImage(files, settings, platform, oci, compression, time);
  }

  public TestImage on(String otherPlatform) {
    return new TestImage(files, settings, otherPlatform, oci, compression, created);
  }

  /** For an architecture that this host does not run. */
  public TestImage foreign() {
    return on("linux/" + OTHER_ARCHITECTURE);
  }

  public TestImage withDockerMediaTypes() {
    return new TestImage(files, settings, platform, false, compression, created);
  }

  /** The same content, in layers with other digests. */
  public TestImage recompressed() {
    return new TestImage(files, settings, platform, oci, compression + 1, created);
  }

  public Blob config() {
    ObjectNode config = platformJson().put("created", created);
    config.set("config", settings);
    ArrayNode layers = config.putObject("rootfs").put("type", "layers").putArray("diff_ids");
    layers.add(Layers.BUSYBOX.digest()).add(Digest.of(Layers.files(files)).toString());
    return new Blob(
        type("oci.image.config.v1+json", "docker.container.image.v1+json"), Json.bytes(config));
  }

  /** The layer that holds {@code /version}. */
  public Blob topLayer() {
    // A small layer compresses alike at most levels, so the gzip header's time is changed too.
    byte[] gzipped = Layers.gzip(Layers.files(files), compression);
    gzipped[4] = (byte) compression;
    return new Blob(layerType(), gzipped);
  }

  @Override
  public List<Blob> blobs() {
    return List.of(config(), Layers.busybox(compression).as(layerType()), topLayer());
  }

  @Override
  public Blob manifest() {
    return manifest(oci ? MediaTypes.OCI_MANIFEST : MediaTypes.DOCKER_MANIFEST, blobs());
  }

  static Blob manifest(String mediaType, List<Blob> configAndLayers) {
    ObjectNode manifest = Json.object().put("schemaVersion", 2).put("mediaType", mediaType);
    manifest.set("config", configAndLayers.get(0).descriptor());
    ArrayNode layers = manifest.putArray("layers");
    configAndLayers.stream().skip(1).forEach(layer -> layers.add(layer.descriptor()));
    return new Blob(mediaType, Json.bytes(manifest));
  }

  ObjectNode platformJson() {
    String[] parts = platform.split("/");
    ObjectNode json = Json.object().put("architecture", parts[1]).put("os", parts[0]);
    return parts.length > 2 ? json.put("variant", parts[2]) : json;
  }

  private TestImage withSettings(ObjectNode changed) {
    return new TestImage(files, changed, platform, oci, compression, created);
  }

  private String layerType() {
    return type("oci.image.layer.v1.tar+gzip", "docker.image.rootfs.diff.tar.gzip");
  }

  private String type(String ociName, String dockerName) {
    return "application/vnd." + (oci ? ociName : dockerName);
  }
}
