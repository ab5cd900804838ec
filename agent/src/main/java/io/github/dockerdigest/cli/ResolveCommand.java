package io.github.dockerdigest.cli;

import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.resolve.Resolve;
import io.github.dockerdigest.resolve.Resolver;
import io.github.dockerdigest.settings.Setting;
import io.github.dockerdigest.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description =
        "Print each image with its digest, after verifying that it can be pulled. Needs no engine.",
    footer = {
      "Examples:",
      "  docker-digest resolve nginx:1.27 redis",
      "  docker-digest resolve --platform linux/arm64 nginx:1.27",
      "  docker-digest resolve --track minor postgres:16.4"
    })
final class ResolveCommand extends DetailedExitCodeCommand {
  @Parameters(
      paramLabel = "IMAGE",
      arity = "1..*",
      description = "An image name, with or without a tag.")
  List<String> images = new ArrayList<>();

  @Option(names = "--offline", description = "Contact no registry, and use the cached digests.")
  boolean offline;

  @Override
  int run(Wiring wiring, Output output) {
    Settings settings = wiring.settings();
    Resolver resolver = wiring.resolver(settings);
    List<Resolve.Result> results =
        new Resolve(
                offline ? resolver.offline() : resolver,
                settings.find(Setting.PLATFORM).orElse(null),
                settings.policies())
            .all(images);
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
    return TRACKING_SETTINGS;
  }
}
