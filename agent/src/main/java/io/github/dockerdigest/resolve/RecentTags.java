package io.github.dockerdigest.resolve;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Repository;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Shares tag lists between the runs of one process, as a list can take hundreds of requests. */
public final class RecentTags {
  private record Key(Repository repository, Optional<Credentials> login) {}

  private record Entry(CompletableFuture<List<String>> tags, Instant requestedAt) {}

  private final InstantSource clock;
  private final Duration lifetime;
  private final Map<Key, Entry> entries = new ConcurrentHashMap<>();

  private RecentTags(InstantSource clock, Duration lifetime) {
    this.clock = clock;
    this.lifetime = lifetime;
  }

  /** Each run fetches its own lists. */
  public static RecentTags none() {
    return new RecentTags(InstantSource.system(), Duration.ZERO);
  }

  public static RecentTags forAnHour(InstantSource clock) {
    return new RecentTags(clock, Duration.ofHours(1));
  }

  /**
   * Forgets a repository's list after a push. That includes a request in progress, which may have
   * begun before the push.
   */
  public void expire(Repository repository) {
    entries.keySet().removeIf(key -> key.repository().equals(repository));
  }

  /** A failure is not cached, unless the list was too long. */
  List<String> get(
      Repository repository, Optional<Credentials> login, Supplier<List<String>> request) {
    Instant now = clock.instant();
    // With abs(), an entry also expires if the clock was set back.
    entries
        .values()
        .removeIf(
            entry -> Duration.between(entry.requestedAt(), now).abs().compareTo(lifetime) >= 0);
    Key key = new Key(repository, login);
    Entry created = new Entry(new CompletableFuture<>(), now);
    Entry existing = entries.putIfAbsent(key, created);
    if (existing != null) {
      return Threads.join(existing.tags());
    }
    try {
      created.tags().complete(request.get());
    } catch (RuntimeException | Error e) {
      if (!(e instanceof AgentException failure && failure.code() == ErrorCode.LIMIT_EXCEEDED)) {
        entries.remove(key, created);
      }
      created.tags().completeExceptionally(e);
    }
    return Threads.join(created.tags());
  }
}
