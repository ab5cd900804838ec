package io.github.dockerdigest.pin;

import io.github.dockerdigest.sites.FileKind;
import java.nio.file.Path;

/**
 * A file to read.
 *
 * @param name as the user would write it
 * @param path with no symbolic link in it
 */
record Candidate(String name, Path path, FileKind kind) {}
