package io.github.dockerdigest.image;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Text;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * An operating system and a CPU architecture, normalized as containerd does. See
 * https://github.com/containerd/platforms
 */
public record Platform(String os, String architecture, String variant) {
  private static final Pattern FORM = Pattern.compile("([\\w.-]+)/([\\w.-]+)(?:/([\\w.-]+))?");
  private static final Pattern UNSAFE = Pattern.compile("[^\\w.-]");
  private static final Pattern LEVEL = Pattern.compile("v([0-9])(?:\\.([0-9]))?");

  public Platform {
    os = sanitize(os);
    architecture = sanitize(architecture);
    variant = sanitize(variant).replaceFirst("^(?=[0-9])", "v");
    switch (architecture) {
      case "x86_64", "x86-64", "amd64" -> {
        architecture = "amd64";
        variant = variant.equals("v1") ? "" : variant;
      }
      case "aarch64", "arm64" -> {
        architecture = "arm64";
        variant = variant.equals("v8") || variant.equals("v8.0") ? "" : variant;
      }
      case "arm", "armhf", "armel" -> {
        String implied = architecture.equals("armel") ? "v6" : "v7";
        architecture = "arm";
        variant = variant.isEmpty() ? implied : variant;
      }
      case "i386" -> architecture = "386";
      default -> {}
    }
  }

  public static Platform parse(String text) {
    Matcher form = FORM.matcher(text);
    if (!form.matches()) {
      String example = text.matches("\\w{1,16}") && !text.equals("linux") ? text : "arm64";
      throw new AgentException(
          ErrorCode.INVALID_SETTING,
          Text.quoted(text)
              + " is not a platform; write os/architecture[/variant], such as linux/"
              + example);
    }
    return new Platform(form.group(1), form.group(2), requireNonNullElse(form.group(3), ""));
  }

  /**
   * Accepts more than {@link #parse}: an image may declare any platform or none, and the stored
   * value must be readable again.
   */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static Platform stored(String text) {
    String[] parts = text.split("/", 3);
    return parts.length < 2
        ? parse(text)
        : new Platform(parts[0], parts[1], parts.length > 2 ? parts[2] : "");
  }

  /** Reads the {@code os}, {@code architecture} and {@code variant} of an OCI document. */
  static Platform read(JsonNode node) {
    return new Platform(
        Json.text(node.path("os")),
        Json.text(node.path("architecture")),
        Json.text(node.path("variant")));
  }

  /** The platforms whose images run on this one, best first. */
  public List<Platform> runnable() {
    Set<Platform> runnable = new LinkedHashSet<>(List.of(this));
    Matcher level = LEVEL.matcher(variant);
    int major = level.matches() ? Integer.parseInt(level.group(1)) : 0;
    switch (architecture) {
      case "amd64" -> {
        runnable.addAll(levels("amd64", Math.max(major, 1), 1));
        runnable.add(new Platform(os, "386", ""));
      }
      case "arm64" -> {
        runnable.addAll(levels("arm64", Math.max(major, 8), 8));
        runnable.addAll(levels("arm", 8, 5));
      }
      case "arm" -> runnable.addAll(levels("arm", major, 5));
      default -> {}
    }
    return List.copyOf(runnable);
  }

  @JsonValue
  @Override
  public String toString() {
    return os + "/" + architecture + (variant.isEmpty() ? "" : "/" + variant);
  }

  /**
   * The parts can come from an image, so characters that are unsafe in messages, and slashes, are
   * replaced.
   */
  private static String sanitize(String part) {
    return UNSAFE.matcher(part).replaceAll("_").toLowerCase(Locale.ROOT);
  }

  private List<Platform> levels(String family, int highest, int lowest) {
    return IntStream.iterate(highest, level -> level >= lowest, level -> level - 1)
        .mapToObj(level -> new Platform(os, family, "v" + level))
        .toList();
  }
}
