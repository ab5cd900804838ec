package io.github.dockerdigest.cli;

import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.reconcile.Reconciler;
import io.github.dockerdigest.spec.Intervention;
import picocli.CommandLine.Option;

/** The {@code --reason} option, for commands that record in the history who ran them and why. */
final class ReasonOption {
  @Option(
      names = "--reason",
      paramLabel = "TEXT",
      description = "Why you do this, for the history.")
  String reason = "";

  /** {@code urgent} is true for {@code --now}. */
  Intervention intervention(Wiring wiring, boolean urgent) {
    Environment environment = wiring.environment();
    String user = environment.get("SUDO_USER").orElseGet(() -> System.getProperty("user.name"));
    return new Intervention(Text.printable(user), Text.printable(reason.strip()), urgent, null);
  }

  Reconciler reconciler(Wiring wiring) {
    return wiring.reconciler(false, intervention(wiring, false));
  }
}
