package io.github.dockerdigest.base;

import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;

/** Rewrites SnakeYAML's errors with a position and a cause that a user can act on. */
public final class YamlErrors {
  private YamlErrors() {}

  /** The parser notices a missing colon, quote or bracket only on a later line. */
  public static Mark mark(MarkedYAMLException error) {
    return error.getContextMark() != null && (lacksColon(error) || isUnclosed(error))
        ? error.getContextMark()
        : error.getProblemMark();
  }

  public static String cause(MarkedYAMLException error) {
    if (lacksColon(error)) {
      return "this line needs a colon and a space after its key";
    }
    if (isUnclosed(error)) {
      return "a quote or a bracket on this line is not closed";
    }
    return error.getProblem().startsWith("mapping values are not allowed")
        ? "this key is out of place; check the indentation, the colon and space in the line above,"
            + " and quote a value that has `: ` in it"
        : Text.printable(error.getProblem()) + "; this is not valid YAML";
  }

  private static boolean lacksColon(MarkedYAMLException error) {
    return error.getProblem().startsWith("could not find expected ':'");
  }

  private static boolean isUnclosed(MarkedYAMLException error) {
    return error.getProblem().startsWith("found unexpected end of stream")
        || error.getProblem().startsWith("expected ',' or");
  }
}
