package io.github.dockerdigest.pin;

import io.github.dockerdigest.pin.scan.FileKind;
import java.nio.file.Path;

/**
 * A file to scan.
 *
 * @param name the path as shown to the user
 * @param path the real path, without symbolic links
 */
record InputFile(String name, Path path, FileKind kind) {}
