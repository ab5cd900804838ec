package io.github.dockerdigest.lab;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A fake Engine API, for responses that the lab's real engines cannot produce. */
public final class ScriptedEngine {
  private static final Pattern VERSIONED = Pattern.compile("/v1\\.(\\d+)/.*");

  private ScriptedEngine() {}

  /** An empty engine that supports API 1.{@code oldest} to 1.{@code newest}. */
  public static ScriptedServer speaking(int oldest, int newest) {
    return advertise(ScriptedServer.onUnixSocket(ScriptedEngine::empty), oldest, newest);
  }

  /** Replaces a server's script: it advertises this range, and refuses other versions. */
  public static ScriptedServer advertise(ScriptedServer server, int oldest, int newest) {
    JsonNode version =
        Lab.json(
            "{'Version':'0.0.0','ApiVersion':'1.%d','MinAPIVersion':'1.%d','Os':'linux','Arch':'%s'}",
            newest, oldest, TestImage.HOST_ARCHITECTURE);
    server.clearScript();
    return server
        .on(
            "(GET|HEAD) /_ping",
            request -> WireResponse.of(200).withHeader("api-version", "1." + newest))
        .on("GET /version", request -> WireResponse.json(200, version))
        .on(
            request -> minorVersion(request).orElse(oldest) < oldest,
            request ->
                error(
                    400, "client version is too old. Minimum supported API version is 1." + oldest))
        .on(
            request -> minorVersion(request).orElse(newest) > newest,
            request ->
                error(
                    400,
                    "client version is too new. Maximum supported API version is 1." + newest));
  }

  /** The 41 of a request to {@code /v1.41/…}. */
  public static Optional<Integer> minorVersion(WireRequest request) {
    Matcher matcher = VERSIONED.matcher(request.target());
    return matcher.matches() ? Optional.of(Integer.parseInt(matcher.group(1))) : Optional.empty();
  }

  public static WireResponse error(int status, String message) {
    return WireResponse.json(status, Map.of("message", message));
  }

  private static WireResponse empty(WireRequest request) {
    return switch (request.line().replaceFirst("\\?.*", "")) {
      case "GET /info" ->
          WireResponse.json(
              200, Map.of("OSType", "linux", "Architecture", TestImage.HOST_ARCHITECTURE));
      case "GET /containers/json", "GET /images/json" -> WireResponse.json(200, List.of());
      default -> error(404, "No such object: " + request.target());
    };
  }
}
