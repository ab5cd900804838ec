package io.github.dockerdigest.engine;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import java.util.Optional;

/** A swarm service, as the engine gave it. */
public record Service(JsonNode json) {
  public String id() {
    return Json.text(json.path("ID"));
  }

  public String name() {
    return Json.text(json.at("/Spec/Name"));
  }

  /** Usually {@code name:tag@digest}. */
  public String image() {
    return Json.text(json.at("/Spec/TaskTemplate/ContainerSpec/Image"));
  }

  public Optional<Digest> digest() {
    return Reference.tryParse(image()).map(Reference::digest);
  }

  /** Its tag; or its digest, where it was given no tag. */
  public Optional<Reference> follows() {
    return Reference.tryParse(image()).map(image -> image.tagOnly().orElse(image));
  }

  /** Empty where it has no such label. */
  public String label(String key) {
    return Json.text(json.at("/Spec/Labels").path(key));
  }

  @Override
  public String toString() {
    return "service " + name();
  }
}
