package io.github.dockerdigest.cli;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.reconcile.Reconciler;
import io.github.dockerdigest.reconcile.Request;
import io.github.dockerdigest.settings.Setting;
import io.github.dockerdigest.spec.Caller;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.spec.Selection;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments that {@code sync} and {@code plan} share. */
final class SyncArguments {
  @Parameters(
      paramLabel = "IMAGE",
      description = "Default: the images of the named workloads, or else all that `check` covers.")
  List<String> images = new ArrayList<>();

  @Option(
      names = "--container",
      paramLabel = "NAME",
      description = "Update this container. Repeatable.")
  List<String> containers = new ArrayList<>();

  @Option(
      names = "--service",
      paramLabel = "NAME",
      description = "Update this swarm service. Repeatable.")
  List<String> services = new ArrayList<>();

  @Option(
      names = "--restart",
      description = "Update every container and service that uses the images.")
  boolean restart;

  @Option(
      names = "--tag",
      paramLabel = "REF",
      description = "Keep this local tag pointing at the image. Repeatable.")
  List<String> tags = new ArrayList<>();

  @Option(names = "--offline", description = "Contact no registry and pull nothing.")
  boolean offline;

  @Option(
      names = "--now",
      description =
          "Ignore the minimum age, the splay, the window and a retry delay. A quarantine, a freeze,"
              + " an approval and verify still apply.")
  boolean now;

  @Mixin ReasonOption reason = new ReasonOption();

  Reconciler reconciler(Wiring wiring) {
    return wiring.reconciler(offline, reason.intervention(wiring, now));
  }

  Request request() {
    if (!tags.isEmpty() && images.size() != 1) {
      throw new AgentException(
          ErrorCode.INVALID_ARGUMENTS, "--tag can follow only one image; name exactly one");
    }
    Selection named = new Selection(containers, services);
    return new Request(
        Caller.COMMAND,
        images,
        tags.stream().map(Reference::parse).toList(),
        restart ? named.and(Selection.EVERYTHING) : named,
        false);
  }

  /** {@code --action} is left out, because that flag affects only the resident agent. */
  static List<Setting<?>> settingsInHelp() {
    return Stream.concat(Setting.UPDATES.stream(), Setting.POLICY.stream())
        .filter(setting -> !setting.equals(Setting.of(PolicyKey.ACTION)))
        .toList();
  }
}
