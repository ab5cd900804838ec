package io.github.dockerdigest.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.LocalImage;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The engine's images. */
public final class Images {
  private static final int FIRST_API_TO_INSPECT_BY_PLATFORM = 49;

  private final Api api;
  private final Supplier<EngineInfo> info;
  private final KnownImages known;

  Images(Api api, Supplier<EngineInfo> info, KnownImages known) {
    this.known = known;
    this.api = api;
    this.info = info;
  }

  /** Finds an image by name or id. */
  public Optional<LocalImage> find(Object name) {
    return api.find(inspect(name)).map(this::read);
  }

  /**
   * The containerd store can hold several platforms under one name; this returns the image for
   * {@code wanted} if it is there.
   */
  public Optional<LocalImage> find(Object name, @Nullable Platform wanted) {
    Optional<LocalImage> found = find(name);
    if (found.isEmpty()
        || wanted == null
        || wanted.equals(found.get().content().platform())
        || info.get().store() != EngineInfo.Store.CONTAINERD
        || !info.get().api().atLeast(FIRST_API_TO_INSPECT_BY_PLATFORM)) {
      return found;
    }
    LocalImage image = found.get();
    ObjectNode platform =
        Json.object()
            .put("os", wanted.os())
            .put("architecture", wanted.architecture())
            .put("variant", wanted.variant());
    try {
      LocalImage other = read(api.json(inspect(name).query("platform", Json.string(platform))));
      return other.lacksDetails()
          ? found
          : Optional.of(image.with(other.content(), other.defaults()));
    } catch (EngineRefusal lacksThatPlatform) {
      return found;
    }
  }

  /**
   * Like {@link #find(Object, Platform)}, but reuses the cached {@code docker inspect} output if
   * one of {@code containers} shows that the name still has the same image. The image's other names
   * may then be out of date.
   */
  public Optional<LocalImage> find(
      Reference name, @Nullable Platform wanted, List<Container> containers) {
    if (info.get().store() != EngineInfo.Store.CONTAINERD) {
      return find(name, wanted);
    }
    // The same image id reports a different platform after the engine's preferred platform has been
    // pulled too.
    Platform preferred = requireNonNullElse(wanted, info.get().platform());
    return containers.stream()
        .filter(each -> each.listedByName() && each.reference().equals(Optional.of(name)))
        .flatMap(each -> known.get(name, each.imageId()).stream())
        .filter(image -> !image.lacksDetails() && image.content().platform().equals(preferred))
        .findFirst()
        .or(
            () -> {
              Optional<LocalImage> found = find(name, wanted);
              found.ifPresent(image -> known.put(name, image));
              return found;
            });
  }

  /** The digest of the manifest that the image runs from. Only the containerd store shows it. */
  public Optional<Digest> platformManifest(LocalImage image) {
    String architecture = image.content().platform().architecture();
    return api.find(inspect(image.id()).query("manifests", true)).stream()
        .flatMap(found -> Json.elements(found.path("Manifests")).stream())
        .filter(manifest -> manifest.path("Available").asBoolean())
        .filter(each -> Json.text(each.at("/ImageData/Platform/architecture")).equals(architecture))
        .flatMap(manifest -> Digest.tryParse(Json.text(manifest.path("ID"))).stream())
        .findFirst();
  }

  /** Every tag on the host. */
  public List<Reference> tags() {
    return Json.elements(api.json(Call.to("list its images", "GET", "/images/json"))).stream()
        .flatMap(image -> LocalImage.names(image).stream())
        .filter(name -> name.digest() == null)
        .distinct()
        .sorted(Comparator.comparing(Reference::toString))
        .toList();
  }

  /**
   * Pulls by digest, which moves no tag. The engine gives up at the first 429, which the agent's
   * own requests may have caused, so a rate-limited pull is retried.
   */
  public void pull(
      Reference image,
      Platform platform,
      Optional<Credentials> login,
      Duration timeout,
      PullProgress progress) {
    Call call =
        Call.to("pull " + image.familiar(), "POST", "/images/create")
            .query("fromImage", image.repository())
            .query("tag", requireNonNull(image.digest()))
            .query("platform", platform)
            .as(login, image.repository())
            .within(timeout);
    Deadline retries = Deadline.after(api.timeout()).orSooner(Deadline.after(timeout));
    for (Duration pause = Duration.ofSeconds(1); ; pause = pause.multipliedBy(2)) {
      try {
        pullOnce(call, image, progress);
        return;
      } catch (AgentException failure) {
        // "pull rate limit" is Docker Hub's quota, which lasts for hours, so no retry would help.
        if (failure.kind() != ErrorKind.RATE_LIMITED
            || failure.getMessage().contains("pull rate limit")
            || pause.compareTo(retries.remaining()) >= 0) {
          throw failure;
        }
      }
      retries.sleep(pause);
    }
  }

  private void pullOnce(Call call, Reference image, PullProgress progress) {
    PullStream stream = new PullStream(image, progress);
    try {
      api.stream(call, stream::follow);
    } catch (EngineRefusal refusal) {
      throw stream.failure(refusal.reason());
    } finally {
      progress.ended();
    }
  }

  /** Points {@code name} at an image, even if it already names another. */
  public void tag(Digest id, Reference name) {
    api.json(
        Call.to("tag " + name.familiar(), "POST", "/images/%s/tag", id.toString())
            .query("repo", name.repository())
            .query("tag", requireNonNull(name.tag())));
  }

  /**
   * Removes a name, and also the image if it has no other name. Never uses force. Succeeds if the
   * name is already gone.
   */
  public void remove(Object name) {
    api.find(Call.to("remove " + name, "DELETE", "/images/%s", name.toString()));
  }

  private static Call inspect(Object name) {
    return Call.to("inspect " + name, "GET", "/images/%s/json", name.toString());
  }

  private LocalImage read(JsonNode image) {
    Digest id = id(image.path("Id"));
    Digest config = info.get().store().idIsConfigDigest() ? id : null;
    Content content =
        Json.text(image.path("Architecture")).isEmpty()
            ? new Content(config, id, info.get().platform(), "")
            : Content.ofInspect(config, image);
    return new LocalImage(
        id,
        LocalImage.names(image),
        content,
        Content.creationTime(Json.text(image.path("Created"))),
        image.path("Config"));
  }

  /** Podman omits the algorithm in some responses. */
  static Digest id(JsonNode field) {
    String id = Json.text(field);
    return Digest.tryParse(id.contains(":") ? id : "sha256:" + id)
        .orElseThrow(
            () ->
                new AgentException(
                    ErrorCode.ENGINE_BAD_RESPONSE,
                    "the engine gave " + Text.quoted(id) + " as an image id; see its log"));
  }
}
