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

/** The tags that catalogs ask for. Each is looked up at most once in an interval. */
public final class Tags {
  private static final int MOST = 2000;

  private static final Logger LOG = LoggerFactory.getLogger(Tags.class);
  private static final int AT_ONCE = 16;
  private static final Duration PATIENCE = Duration.ofSeconds(5);
  private static final Duration IN_USE = Duration.ofHours(1);

  /** With both, the digest is the last known one. */
  public record Resolved(
      Reference image, @Nullable Digest digest, @Nullable AgentException failure) {}

  private record Entry(Lookup<Digest> lookup, Instant askedAt) {}

  private final Supplier<Sources> sources;
  private final boolean resident;
  private final Map<Reference, Entry> entries = new HashMap<>();
  private final Object saving = new Object();
  private boolean loaded;

  /** An agent that is not {@code resident} does nothing that would outlast its one client. */
  Tags(Supplier<Sources> sources, boolean resident) {
    this.sources = sources;
    this.resident = resident;
  }

  /** In the order of {@code images}. */
  public List<Resolved> resolve(List<Reference> images) {
    Map<Reference, Lookup<Digest>> lookups =
        ask(sources.get(), images.stream().filter(image -> image.digest() == null).toList());
    return images.stream()
        .map(
            image -> {
              if (image.digest() != null) {
                return new Resolved(image, image.digest(), null);
              }
              Lookup.Answer<Digest> answer = requireNonNull(lookups.get(image)).await();
              return new Resolved(image, answer.value(), answer.failure());
            })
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

  private synchronized Map<Reference, Lookup<Digest>> ask(Sources from, List<Reference> tags) {
    Instant now = from.clock().instant();
    load(from.state(), now);
    // Every lookup has a deadline of its own. Only a digest to fall back on cuts the wait short.
    Deadline inFull = Deadline.after(from.timeout().multipliedBy(tags.size() / AT_ONCE + 2L));
    Deadline briefly = resident ? Deadline.after(PATIENCE) : inFull;
    Map<Reference, Lookup<Digest>> asked = new HashMap<>();
    Map<Reference, Lookup<Digest>> due = new LinkedHashMap<>();
    for (Reference tag : tags) {
      Entry before = entries.get(tag);
      Lookup<Digest> lookup = before == null ? lookup(tag, null) : before.lookup();
      entries.put(tag, new Entry(lookup, now));
      asked.put(tag, lookup);
      if (lookup.claim(Duration.ZERO, lookup.known().isPresent() ? briefly : inFull)) {
        due.put(tag, lookup);
      }
    }
    if (!due.isEmpty()) {
      // A manifest asks for one tag after another. In an outage it must not wait for each in turn.
      entries.forEach(
          (tag, entry) -> {
            if (resident && isInUse(entry, now) && entry.lookup().claim(Duration.ZERO, briefly)) {
              due.put(tag, entry.lookup());
            }
          });
      makeRoom();
      Threads.daemon(() -> Threads.map(due.entrySet(), AT_ONCE, each -> fetch(from, each))).start();
    }
    return asked;
  }

  private Lookup.Answer<Digest> fetch(Sources from, Map.Entry<Reference, Lookup<Digest>> due) {
    Reference tag = due.getKey();
    Lookup<Digest> lookup = due.getValue();
    Lookup.Answer<Digest> answer =
        lookup.fetch(
            from.interval(),
            () -> {
              Digest top =
                  from.resolver().get().open(tag).resolveAfter(lookup.known().orElse(null));
              if (!lookup.known().equals(Optional.of(top))) {

                save(from.state(), new Resolution(tag, top, from.clock().instant()));
              }
              return top;
            });
    if (answer.failure() != null && resident) {
      LOG.warn("resolving for catalogs: {}", answer.failure().getMessage());
    }
    return answer;
  }

  /** A digest is on disk before any catalog has it, so a restart in an outage never goes back. */
  private void save(State state, Resolution news) {
    synchronized (saving) {
      Map<Reference, Resolution> all = new HashMap<>();
      state.resolutions().all().forEach(each -> all.put(each.tag(), withLastUse(each)));
      all.put(news.tag(), news);
      List<Resolution> newestFirst = new ArrayList<>(all.values());
      newestFirst.sort(Comparator.comparing(Resolution::askedAt).reversed());
      state.ifPossible(
          () -> state.resolutions().replace(newestFirst.stream().limit(MOST).toList()));
    }
  }

  private synchronized Resolution withLastUse(Resolution stored) {
    Entry entry = entries.get(stored.tag());
    return entry == null ? stored : new Resolution(stored.tag(), stored.digest(), entry.askedAt());
  }

  /** The file is written only when a tag moves, so its times count back from the latest. */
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

  /** Names that never resolved go first, so that mistakes do not push out what is known. */
  private void makeRoom() {
    entries.entrySet().stream()
        .sorted(
            Map.Entry.comparingByValue(
                Comparator.comparing((Entry entry) -> entry.lookup().known().isPresent())
                    .thenComparing(Entry::askedAt)))
        .limit(Math.max(0, entries.size() - MOST))
        .map(Map.Entry::getKey)
        .toList()
        .forEach(entries::remove);
  }

  private static boolean isInUse(Entry entry, Instant now) {
    return entry.lookup().known().isPresent() && entry.askedAt().plus(IN_USE).isAfter(now);
  }

  private static Lookup<Digest> lookup(Reference tag, @Nullable Digest known) {
    return new Lookup<>(tag.repository().host(), known);
  }
}
