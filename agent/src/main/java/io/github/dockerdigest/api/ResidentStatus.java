package io.github.dockerdigest.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Optional;

/** The results that the resident agent ({@code docker-digest serve}) holds in memory. */
public interface ResidentStatus {
  /** The value of the Puppet fact. Empty until the first check of all images has ended. */
  Optional<JsonNode> fact();

  ObjectNode status();
}
