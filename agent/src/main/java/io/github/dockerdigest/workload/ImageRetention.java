package io.github.dockerdigest.workload;

import static java.util.Objects.requireNonNullElse;

import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineRefusal;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.image.Repository;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.state.Deployed;
import io.github.dockerdigest.state.ImageRecord;
import io.github.dockerdigest.state.ImageRecords;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps earlier images for a rollback, and removes older ones that the agent itself pulled. */
public final class ImageRetention {
  /** No such host can exist, so nothing is ever pulled under these names. */
  public static final String HOST = "docker-digest.invalid";

  private static final Logger LOG = LoggerFactory.getLogger(ImageRetention.class);
  private static final int PULLED_LIMIT = 100;

  private final Engine engine;
  private final HostImages images;
  private final ImageRecords records;

  public ImageRetention(Engine engine, HostImages images, ImageRecords records) {
    this.engine = engine;
    this.images = images;
    this.records = records;
  }

  public void notePulled(Reference image, Digest id) {
    change(image, deployed -> deployed.withPulled(first(id, deployed.pulled(), PULLED_LIMIT)));
  }

  /** What is still {@code served}, else the newest kept image, if a rollback can use it. */
  public Optional<LocalImage> previous(
      Reference image, LocalImage current, @Nullable LocalImage served) {
    ImageRecord record = records.get(image);
    Stream<LocalImage> kept =
        record.deployed().kept().stream().flatMap(each -> images.find(each.id(), null).stream());
    return Stream.concat(Stream.ofNullable(served), kept)
        .filter(earlier -> isWayBack(earlier, current, record))
        .findFirst();
  }

  void keep(Reference image, Digest id) {
    Deployed.Kept kept = new Deployed.Kept(nameFor(image, id), id);
    change(image, deployed -> deployed.withKept(first(kept, deployed.kept(), Integer.MAX_VALUE)));
    engine.images().tag(id, kept.name());
  }

  /** Gives up all kept images but the newest {@code count} that a rollback could use. */
  public void trim(Reference image, int count) {
    ImageRecord record = records.get(image);
    LocalImage current = images.find(image.localName(), null).orElse(null);
    List<Deployed.Kept> staying =
        record.deployed().kept().stream()
            .filter(
                kept ->
                    images
                        .find(kept.name(), null)
                        .filter(found -> isWayBack(found, current, record))
                        .isPresent())
            .limit(count)
            .toList();
    for (Deployed.Kept kept : record.deployed().kept()) {
      if (!staying.contains(kept)) {
        // Removing an image's last name removes the image, so the name is moved off it first.
        if (current != null) {
          engine.images().tag(current.id(), kept.name());
        }
        attempt(() -> engine.images().remove(kept.name()));
      }
    }
    change(image, deployed -> deployed.withKept(staying));
  }

  public void removeUnused(Reference image) {
    List<LocalImage> pulled =
        records.get(image).deployed().pulled().stream()
            .flatMap(id -> engine.images().find(id).stream())
            .toList();
    List<Digest> staying = new ArrayList<>();
    for (LocalImage candidate : pulled) {
      if (!candidate.tags().isEmpty() || isInUse(candidate) || !attempt(() -> remove(candidate))) {
        staying.add(candidate.id());
      }
    }
    change(image, deployed -> deployed.withPulled(staying));
  }

  private boolean isInUse(LocalImage image) {
    return engine.containers().list().stream().anyMatch(user -> user.imageId().equals(image.id()))
        || image.names().stream().anyMatch(name -> records.get(name).puppet() != null);
  }

  private void remove(LocalImage image) {
    image.names().forEach(engine.images()::remove);
    engine.images().remove(image.id());
  }

  private void change(Reference image, UnaryOperator<Deployed> change) {
    records.update(image, record -> record.deploying(change));
  }

  private static boolean attempt(Runnable removal) {
    try {
      removal.run();
      return true;
    } catch (EngineRefusal refusal) {
      LOG.debug("leaving an old image: {}", refusal.getMessage());
      return false;
    }
  }

  /** By content: the containerd store can hold the same content under several ids. */
  private static boolean isWayBack(
      LocalImage image, @Nullable LocalImage current, ImageRecord record) {
    return (current == null || !current.content().sameAs(image.content()))
        && record.quarantine().stream().noneMatch(bad -> bad.content().sameAs(image.content()));
  }

  private static <T> List<T> first(T newest, List<T> rest, int limit) {
    return Stream.concat(Stream.of(newest), rest.stream()).distinct().limit(limit).toList();
  }

  /** Such as {@code docker-digest.invalid/docker-io/library/nginx:1.27-0123456789ab}. */
  private static Reference nameFor(Reference image, Digest id) {
    String host = image.repository().host().toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-");
    String path = host.replaceAll("^-|-$", "") + "/" + image.repository().path();
    String tag = requireNonNullElse(image.tag(), "pin");
    return new Reference(
        new Repository(HOST, path.length() > 200 ? Digest.of(path).abbreviated() : path),
        tag.substring(0, Math.min(tag.length(), 100)) + "-" + id.abbreviated(),
        null);
  }
}
