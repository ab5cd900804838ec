package io.github.dockerdigest.cli;

import io.github.dockerdigest.base.Progress;
import io.github.dockerdigest.copy.CopyProgress;
import io.github.dockerdigest.image.Repository;
import java.io.PrintStream;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Shows the oldest activity in progress on one line of the terminal, with the count of the others.
 */
final class ProgressLine implements Progress, CopyProgress {
  private static final String CLEAR = "\r\u001b[K";
  private static final int BAR = 20;
  private static final int MEGABYTE = 1_000_000;

  /** A line that wraps cannot be overwritten. */
  private static final int WIDTH = 79;

  private final PrintStream terminal;
  private final AtomicLong megabytes = new AtomicLong(-1);
  private final Map<Object, String> activities = new LinkedHashMap<>();
  private String currentLine = "";

  ProgressLine(PrintStream terminal) {
    this.terminal = terminal;
  }

  @Override
  public synchronized void show(Object key, String activity, long done, long total) {
    int filled = total <= 0 ? 0 : (int) Math.max(0, Math.min(BAR, done * BAR / total));
    String bar =
        String.format(
            Locale.ROOT, " [%-20s] %.1f of %.1f MB", "#".repeat(filled), done / 1e6, total / 1e6);
    activities.put(key, total <= 0 ? activity : activity + bar);
    draw();
  }

  @Override
  public synchronized void clear(Object key) {
    activities.remove(key);
    draw();
  }

  @Override
  public void sent(Repository target, long done, long total) {
    // In whole megabytes, as this is called thousands of times a second.
    if (megabytes.getAndSet(done / MEGABYTE) != done / MEGABYTE || done == total) {
      show(this, "copying to " + target.familiar(), done, total);
    }
  }

  @Override
  public void ended() {
    clear(this);
  }

  private void draw() {
    String others = activities.size() > 1 ? " (+" + (activities.size() - 1) + ")" : "";
    String line = activities.values().stream().findFirst().orElse("") + others;
    if (line.length() > WIDTH) {
      line = line.substring(0, 12) + "…" + line.substring(line.length() - WIDTH + 13);
    }
    if (!line.equals(currentLine)) {
      currentLine = line;
      terminal.print(CLEAR + line);
      terminal.flush();
    }
  }
}
