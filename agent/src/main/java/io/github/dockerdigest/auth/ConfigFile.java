package io.github.dockerdigest.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.SmallFiles;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Repository;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Optional;

/** Docker's {@code config.json}, or a file in the same format. Errors never quote its content. */
public final class ConfigFile {
  private final String source;
  private final JsonNode document;

  private ConfigFile(String source, JsonNode document) {
    this.source = source;
    this.document = document;
  }

  /** An absent or empty file is treated as an empty object. */
  public static ConfigFile read(Path file) {
    return parse(file.toString(), Files.exists(file) ? SmallFiles.read(file) : new byte[0]);
  }

  static ConfigFile parse(String source, byte[] json) {
    String position = "";
    try {
      JsonNode document = Json.parse(json);
      if (document.isObject() || document.isMissingNode()) {
        return new ConfigFile(source, document);
      }
    } catch (IOException e) {
      JsonLocation location = e instanceof JsonProcessingException at ? at.getLocation() : null;
      position = location == null ? "" : " (line " + location.getLineNr() + ")";
    }
    throw new AgentException(
        ErrorCode.INVALID_DOCKER_CONFIG,
        source + " is not a valid JSON object" + position + "; correct or remove it");
  }

  /** The text at a path of field names, or an empty string. */
  public String text(String... path) {
    JsonNode node = document;
    for (String field : path) {
      node = node.path(field);
    }
    return Json.text(node);
  }

  String source() {
    return source;
  }

  /** An empty entry in {@code credHelpers} turns {@code credsStore} off for that registry. */
  Optional<String> helper(Repository repository) {
    return names("credHelpers", repository).stream()
        .findFirst()
        .map(name -> text("credHelpers", name))
        .or(() -> Optional.of(text("credsStore")))
        .filter(helper -> !helper.isEmpty());
  }

  Optional<Login> login(Repository repository) {
    return names("auths", repository).stream()
        .map(this::credentials)
        .filter(credentials -> !credentials.equals(Credentials.basic("", "")))
        .findFirst()
        .map(credentials -> new Login(credentials, source));
  }

  private List<String> names(String section, Repository repository) {
    return ServerNames.matching(Json.stringMap(document.path(section)).keySet(), repository);
  }

  private Credentials credentials(String name) {
    String auth = text("auths", name, "auth");
    List<String> pair =
        auth.isEmpty()
            ? List.of(text("auths", name, "username"), text("auths", name, "password"))
            : decode(auth, name);
    return new Credentials(
        pair.get(0),
        pair.get(1),
        text("auths", name, "identitytoken"),
        text("auths", name, "registrytoken"));
  }

  private List<String> decode(String auth, String name) {
    String pair;
    try {
      pair = new String(Base64.getDecoder().decode(auth.replaceAll("[\r\n]", "")), UTF_8);
    } catch (IllegalArgumentException e) {
      pair = "";
    }
    int colon = pair.indexOf(':');
    if (colon < 0) {
      throw new AgentException(
          ErrorCode.INVALID_DOCKER_CONFIG,
          "the \"auth\" of %s in %s is not user:password in base64; run `docker login` again"
              .formatted(Text.quoted(name), source));
    }
    return List.of(pair.substring(0, colon), pair.substring(colon + 1).replace("\0", ""));
  }
}
