package io.github.dockerdigest.execute;

import io.github.dockerdigest.plan.JournalEntry;
import io.github.dockerdigest.state.State;

/** The {@link JournalEntry} (the recorded progress) of a running update, in memory and on disk. */
final class CurrentEntry {
  private final State state;
  private JournalEntry entry;

  CurrentEntry(State state, JournalEntry entry) {
    this.state = state;
    this.entry = entry;
  }

  JournalEntry entry() {
    return entry;
  }

  /** Throws, and changes nothing, if the entry cannot be stored. */
  void save(JournalEntry next) {
    state.journal().save(next);
    entry = next;
  }

  void saveIfPossible(JournalEntry next) {
    entry = next;
    state.ifPossible(() -> state.journal().save(next));
  }
}
