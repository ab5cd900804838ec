package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.Failure;

/** A workload that a failed update has left down. */
record Casualty(String workload, Failure cause) {}
