package io.github.dockerdigest.fleet;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.state.Resolutions.Resolution;
import io.github.dockerdigest.state.State;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Resolves tags to digests for the catalogs that a Puppet Server compiles. Each tag is looked up at
 * most once per {@code tag-resolution-interval}.
 */
public final class TagCache {
  private static final int MAX_TAGS = 2000;

  private static final Logger LOG = LoggerFactory.getLogger(TagCache.class);
  private static final int AT_ONCE = 16;
  private static final Duration WAIT_IF_CACHED = Duration.ofSeconds(5);
  private static final Duration RECENT_USE = Duration.ofHours(1);

  /** If both {@code digest} and {@code failure} are set, the digest is the last known one. */
  public record Resolved(
      Reference image, @Nullable Digest digest, @Nullable AgentException failure) {}

  private record Entry(CachedLookup<Digest> lookup, Instant askedAt) {}

  private final Supplier<Sources> sources;
  private final boolean resident;
  private final Map<Reference, Entry> entries = new HashMap<>();
  private final Object saving = new Object();
  private final SignatureRecheck signatures = new SignatureRecheck();
  private boolean loaded;

  /** Only a {@code resident} agent continues lookups in the background after it has replied. */
  TagCache(Supplier<Sources> sources, boolean resident) {
    this.sources = sources;
    this.resident = resident;
  }

  /** In the order of {@code images}. */
  public List<Resolved> resolve(List<Reference> images) {
    Sources current = sources.get();
    Map<Reference, CachedLookup<Digest>> lookups =
        startLookups(current, images.stream().filter(image -> image.digest() == null).toList());
    return images.stream()
        .map(
            image -> {
              if (image.digest() != null) {
                return new Resolved(image, image.digest(), null);
              }
              CachedLookup.Answer<Digest> answer = requireNonNull(lookups.get(image)).await();
              return new Resolved(image, answer.value(), answer.failure());
            })
        .map(resolved -> signed(current, resolved))
        .toList();
  }

  public synchronized List<Reference> known() {
    return List.copyOf(entries.keySet());
  }

  public synchronized void expire(Collection<Reference> tags) {
    tags.stream()
        .flatMap(tag -> Optional.ofNullable(entries.get(tag)).stream())
        .forEach(entry -> entry.lookup().expire());
  }

  private Resolved signed(Sources current, Resolved resolved) {
    return Optional.ofNullable(resolved.digest())
        .flatMap(digest -> signatures.refusal(current, resolved.image().pinnedTo(digest)))
        .map(failure -> new Resolved(resolved.image(), null, failure))
        .orElse(resolved);
  }

  private synchronized Map<Reference, CachedLookup<Digest>> startLookups(
      Sources current, List<Reference> tags) {
    Instant now = current.clock().instant();
    load(current.state(), now);
    // Every lookup has its own timeout. The caller waits less only if there is a cached digest to
    // use.
    Deadline fullWait = Deadline.after(current.timeout().multipliedBy(tags.size() / AT_ONCE + 2L));
    Deadline shortWait = resident ? Deadline.after(WAIT_IF_CACHED) : fullWait;
    Map<Reference, CachedLookup<Digest>> requestedLookups = new HashMap<>();
    Map<Reference, CachedLookup<Digest>> due = new LinkedHashMap<>();
    for (Reference tag : tags) {
      Entry before = entries.get(tag);
      CachedLookup<Digest> lookup = before == null ? lookup(tag, null) : before.lookup();
      entries.put(tag, new Entry(lookup, now));
      requestedLookups.put(tag, lookup);
      if (lookup.claim(Duration.ZERO, lookup.known().isPresent() ? shortWait : fullWait)) {
        due.put(tag, lookup);
      }
    }
    if (!due.isEmpty()) {
      // A Puppet manifest requests tags one by one. Refresh all recently used tags now, so that in
      // an outage the compilation waits only once.
      entries.forEach(
          (tag, entry) -> {
            if (resident && isInUse(entry, now) && entry.lookup().claim(Duration.ZERO, shortWait)) {
              due.put(tag, entry.lookup());
            }
          });
      evict();
      Threads.daemon(() -> Threads.map(due.entrySet(), AT_ONCE, each -> fetch(current, each)))
          .start();
    }
    return requestedLookups;
  }

  private CachedLookup.Answer<Digest> fetch(
      Sources current, Map.Entry<Reference, CachedLookup<Digest>> due) {
    Reference tag = due.getKey();
    CachedLookup<Digest> lookup = due.getValue();
    CachedLookup.Answer<Digest> answer =
        lookup.fetch(
            current.interval(),
            () -> {
              Digest top =
                  current.resolver().get().open(tag).resolveAfter(lookup.known().orElse(null));
              if (!lookup.known().equals(Optional.of(top))) {

                save(current.state(), new Resolution(tag, top, current.clock().instant()));
              }
              return top;
            });
    if (answer.failure() != null && resident) {
      LOG.warn("resolving for catalogs: {}", answer.failure().getMessage());
    }
    return answer;
  }

  /**
   * Saves a digest before any catalog gets it, so that a restart during an outage never returns an
   * older one.
   */
  private void save(State state, Resolution resolution) {
    synchronized (saving) {
      Map<Reference, Resolution> all = new HashMap<>();
      state.resolutions().all().forEach(each -> all.put(each.tag(), withLastUse(each)));
      all.put(resolution.tag(), resolution);
      List<Resolution> newestFirst = new ArrayList<>(all.values());
      newestFirst.sort(Comparator.comparing(Resolution::askedAt).reversed());
      state.ifPossible(
          () -> state.resolutions().replace(newestFirst.stream().limit(MAX_TAGS).toList()));
    }
  }

  private synchronized Resolution withLastUse(Resolution stored) {
    Entry entry = entries.get(stored.tag());
    return entry == null ? stored : new Resolution(stored.tag(), stored.digest(), entry.askedAt());
  }

  /**
   * Loads the stored digests. The file is written only when a digest changes, so its times of last
   * use may be long out of date. They are shifted so that the newest becomes {@code now}.
   */
  private void load(State state, Instant now) {
    if (!loaded) {
      List<Resolution> stored = state.resolutions().all();
      for (Resolution each : stored) {
        Instant askedAt = now.minus(Duration.between(each.askedAt(), stored.get(0).askedAt()));
        entries.put(each.tag(), new Entry(lookup(each.tag(), each.digest()), askedAt));
      }
      loaded = true;
    }
  }

  /** Evicts names that never resolved first, so that typos do not push out known digests. */
  private void evict() {
    entries.entrySet().stream()
        .sorted(
            Map.Entry.comparingByValue(
                Comparator.comparing((Entry entry) -> entry.lookup().known().isPresent())
                    .thenComparing(Entry::askedAt)))
        .limit(Math.max(0, entries.size() - MAX_TAGS))
        .map(Map.Entry::getKey)
        .toList()
        .forEach(entries::remove);
  }

  private static boolean isInUse(Entry entry, Instant now) {
    return entry.lookup().known().isPresent() && entry.askedAt().plus(RECENT_USE).isAfter(now);
  }

  private static CachedLookup<Digest> lookup(Reference tag, @Nullable Digest known) {
    return new CachedLookup<>(tag.repository().host(), known);
  }
}
