package io.github.dockerdigest.cli;

import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.settings.Setting;
import io.github.dockerdigest.sync.Resolve;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;

final class ResolveCommand extends DetailingCommand {
  private final Supplier<List<String>> images =
      syntax.atLeastOne("IMAGE", String.class, "A name, with or without a tag.");
  private final Supplier<Boolean> offline =
      syntax.toggle("--offline", "Ask no registry, and use its last known answer.");

  ResolveCommand() {
    super(
        "Print each name with its digest, once that is proven pullable. Needs no engine.",
        """
        Examples:
          docker-digest resolve nginx:1.27 redis
          docker-digest resolve --platform linux/arm64 nginx:1.27
        """);
  }

  @Override
  int run(Wiring wiring, Output output) {
    List<Resolve.Result> results = new Resolve(wiring.host(offline.get())).all(images.get());
    output.result(
        Output.images(results, wiring.quotas()),
        () -> results.stream().map(Resolve.Result::pinned).filter(Objects::nonNull).toList());
    List<ErrorInfo> problems =
        results.stream().map(Resolve.Result::error).filter(Objects::nonNull).distinct().toList();
    problems.forEach(output::problem);
    return status(false, !problems.isEmpty());
  }

  @Override
  List<Setting<?>> settingsInHelp() {
    return REGISTRY_SETTINGS;
  }
}
