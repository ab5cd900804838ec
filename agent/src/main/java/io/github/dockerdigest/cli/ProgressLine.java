package io.github.dockerdigest.cli;

import io.github.dockerdigest.engine.PullProgress;
import io.github.dockerdigest.image.Reference;
import java.io.PrintStream;
import java.util.Locale;

/** Shows a pull on one line of the terminal, and clears it afterwards. */
final class ProgressLine implements PullProgress {
  private static final String CLEAR = "\r\u001b[K";
  private static final int BAR = 20;

  private final PrintStream terminal;
  private String shown = "";

  ProgressLine(PrintStream terminal) {
    this.terminal = terminal;
  }

  @Override
  public synchronized void downloaded(Reference image, long done, long total) {
    String line = "pulling " + image.repository().familiar();
    if (total > 0) {
      int filled = (int) Math.max(0, Math.min(BAR, done * BAR / total));
      line +=
          String.format(
              Locale.ROOT, " [%-20s] %.1f of %.1f MB", "#".repeat(filled), done / 1e6, total / 1e6);
    }
    show(line);
  }

  @Override
  public synchronized void ended() {
    show("");
  }

  private void show(String line) {
    if (!line.equals(shown)) {
      shown = line;
      terminal.print(CLEAR + line);
      terminal.flush();
    }
  }
}
