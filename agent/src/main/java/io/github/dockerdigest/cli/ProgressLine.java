package io.github.dockerdigest.cli;

import io.github.dockerdigest.copy.CopyProgress;
import io.github.dockerdigest.engine.PullProgress;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.image.Repository;
import java.io.PrintStream;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;

/** Shows a pull or a copy on one line of the terminal, and clears it afterwards. */
final class ProgressLine implements PullProgress, CopyProgress {
  private static final String CLEAR = "\r\u001b[K";
  private static final int BAR = 20;
  private static final int MEGABYTE = 1_000_000;

  private final PrintStream terminal;
  private final AtomicLong megabytes = new AtomicLong(-1);
  private String shown = "";

  ProgressLine(PrintStream terminal) {
    this.terminal = terminal;
  }

  @Override
  public void downloaded(Reference image, long done, long total) {
    show("pulling " + image.repository().familiar(), done, total);
  }

  @Override
  public void sent(Repository target, long done, long total) {
    // In whole megabytes: this is called thousands of times a second.
    if (megabytes.getAndSet(done / MEGABYTE) != done / MEGABYTE || done == total) {
      show("copying to " + target.familiar(), done, total);
    }
  }

  @Override
  public synchronized void ended() {
    show("");
  }

  private synchronized void show(String action, long done, long total) {
    String line = action;
    if (total > 0) {
      int filled = (int) Math.max(0, Math.min(BAR, done * BAR / total));
      line +=
          String.format(
              Locale.ROOT, " [%-20s] %.1f of %.1f MB", "#".repeat(filled), done / 1e6, total / 1e6);
    }
    show(line);
  }

  private void show(String line) {
    if (!line.equals(shown)) {
      shown = line;
      terminal.print(CLEAR + line);
      terminal.flush();
    }
  }
}
