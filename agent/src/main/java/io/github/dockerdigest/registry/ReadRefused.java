package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.AgentException;

/**
 * A registry will not serve a manifest, and does not say whether it has it. Pull policies do so
 * (412 from Harbor, 403 from Xray), and they do not apply to pushes.
 */
public final class ReadRefused extends AgentException {
  ReadRefused(AgentException failure) {
    super(failure.kind(), failure.getMessage(), failure);
  }
}
