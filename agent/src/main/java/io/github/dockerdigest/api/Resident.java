package io.github.dockerdigest.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Optional;

/** What a resident agent can answer from memory. */
public interface Resident {
  /** The value of the fact, where the first round has ended. */
  Optional<JsonNode> fact();

  ObjectNode status();
}
