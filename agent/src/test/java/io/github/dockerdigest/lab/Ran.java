package io.github.dockerdigest.lab;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import java.util.List;

/** The exit status and output of a command. */
public record Ran(List<String> command, int status, String stdout, String stderr) {
  /** Fails, showing all output, unless the exit status is this one. */
  public Ran exits(int expected) {
    assertThat(status).as("exit status of %s", this).isEqualTo(expected);
    return this;
  }

  public Ran succeeds() {
    return exits(0);
  }

  public boolean wasKilled() {
    return status == 128 + 9;
  }

  /** Both streams, for text that may be on either. */
  public String output() {
    return stdout + stderr;
  }

  /** Stdout, which must be exactly one JSON document. */
  public JsonNode json() {
    return Lab.parse(stdout);
  }

  public List<JsonNode> images() {
    return Json.elements(json().path("images"));
  }

  /** The only entry of {@code images}. */
  public JsonNode image() {
    assertThat(images()).as("images of %s", this).hasSize(1);
    return images().get(0);
  }

  @Override
  public String toString() {
    return "%s (exit %d)%n--- stdout%n%s--- stderr%n%s"
        .formatted(String.join(" ", command), status, stdout, stderr);
  }
}
