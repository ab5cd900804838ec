package io.github.dockerdigest.state;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.plan.TagHistory;
import io.github.dockerdigest.plan.TagVersion;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@link TagHistory} on disk. */
record StoredTagHistory(
    List<Entry> versions,
    @Nullable Entry current,
    @Nullable Revert revert,
    @Nullable Revert pending) {
  static StoredTagHistory of(TagHistory history) {
    return new StoredTagHistory(
        history.versions().stream().map(Entry::of).toList(),
        Nullables.map(history.current(), Entry::of),
        Nullables.map(history.revert(), Revert::of),
        Nullables.map(history.pending(), Revert::of));
  }

  TagHistory toHistory() {
    return new TagHistory(
        versions.stream().map(Entry::toVersion).toList(),
        Nullables.map(current, Entry::toVersion),
        Nullables.map(revert, Revert::toRevert),
        Nullables.map(pending, Revert::toRevert));
  }

  record Entry(Digest digest, Digest content, Instant created) {
    static Entry of(TagVersion version) {
      return new Entry(version.digest(), version.content(), version.created());
    }

    TagVersion toVersion() {
      return new TagVersion(digest, content, created);
    }
  }

  record Revert(Entry from, Entry to, Instant since) {
    static Revert of(TagHistory.Revert revert) {
      return new Revert(Entry.of(revert.from()), Entry.of(revert.to()), revert.since());
    }

    TagHistory.Revert toRevert() {
      return new TagHistory.Revert(from.toVersion(), to.toVersion(), since);
    }
  }
}
