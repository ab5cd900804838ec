package io.github.dockerdigest.cli;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.reconcile.ImageReport;
import io.github.dockerdigest.registry.Quota;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Prints results to stdout, as JSON or as text. Errors go to stderr in both cases. */
final class Output {
  private static final int SCHEMA = 1;

  private final Invocation invocation;
  private final boolean json;

  Output(Invocation invocation, boolean json) {
    this.invocation = invocation;
    this.json = json;
  }

  static Map<String, ?> images(List<?> images, Map<String, Quota> quotas) {
    return quotas.isEmpty() ? Map.of("images", images) : Map.of("images", images, "quotas", quotas);
  }

  boolean colour() {
    return invocation.terminal() && invocation.environment().get("NO_COLOR").isEmpty();
  }

  void result(Map<String, ?> fields, Supplier<List<String>> text) {
    List<String> lines =
        json
            ? List.of(
                Json.object()
                    .put("schema", SCHEMA)
                    .setAll(Json.tree(new TreeMap<>(fields)))
                    .toString())
            : text.get();
    invocation.out().print(lines.stream().map(line -> line + "\n").collect(Collectors.joining()));
    invocation.out().flush();
  }

  void errorsOf(List<ImageReport> reports) {
    Set<ErrorInfo> printedErrors = new HashSet<>();
    for (ImageReport report : reports) {
      if (report.error() != null && printedErrors.add(report.error())) {
        problem(report.error());
        report.logLines().forEach(line -> invocation.err().println("  | " + line));
      }
    }
  }

  void problem(ErrorInfo problem) {
    invocation.err().println(Colour.RED.on("error:", colour()) + " " + problem.message());
  }

  /** A failure of the whole command. */
  void failure(AgentException failure) {
    result(Map.of("images", List.of(), "error", ErrorInfo.of(failure)), List::of);
    problem(ErrorInfo.of(failure));
  }
}
