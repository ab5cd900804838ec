package io.github.dockerdigest.execute;

import static java.util.Objects.requireNonNullElse;

import io.github.dockerdigest.base.Lazy;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineRefusal;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.image.Repository;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.plan.DeployState;
import io.github.dockerdigest.plan.DeployState.Kept;
import io.github.dockerdigest.plan.ImageRecord;
import io.github.dockerdigest.plan.PreviousTag;
import io.github.dockerdigest.state.ImageRecords;
import io.github.dockerdigest.workload.HostImages;
import io.github.dockerdigest.workload.InventoryReader;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps previous images for a rollback, and removes older ones that the agent itself pulled. An
 * image is kept by giving it an extra tag under {@link #HOST}.
 */
public final class ImageRetention {
  /**
   * No such host can exist (https://www.rfc-editor.org/rfc/rfc2606#section-2), so nothing pulls
   * from it.
   */
  public static final String HOST = "docker-digest.invalid";

  private static final Logger LOG = LoggerFactory.getLogger(ImageRetention.class);
  private static final int PULLED_LIMIT = 100;

  private final Engine engine;
  private final HostImages images;
  private final ImageRecords records;

  /** Listed once in a run. The engine itself refuses to remove the image of a newer container. */
  private final Supplier<Map<Digest, List<String>>> containersByImage;

  public ImageRetention(Engine engine, HostImages images, ImageRecords records) {
    this.engine = engine;
    this.images = images;
    this.records = records;
    this.containersByImage = Lazy.of(engine.containers()::idsByImage);
  }

  void notePulled(Reference image, Digest id) {
    change(image, deployed -> deployed.withPulled(prepend(id, deployed.pulled(), PULLED_LIMIT)));
  }

  /** Gives the image a name, which protects it from {@code docker image prune}. */
  void keep(Reference image, Digest id) {
    Kept kept = new Kept(nameFor(image, id), id);
    change(image, deployed -> deployed.withKept(prepend(kept, deployed.kept(), Integer.MAX_VALUE)));
    engine.images().tag(id, kept.name());
  }

  /** Stops keeping all images but the newest {@code count} that a rollback could use. */
  public void trim(Reference image, int count) {
    ImageRecord record = records.get(image);
    List<Kept> staying = newestUsable(record, count);
    for (Kept kept : record.deployed().kept()) {
      if (!staying.contains(kept)) {
        // Removing an image's last name removes the image, so the name is moved off it first.
        engine
            .images()
            .find(image.localName())
            .ifPresent(current -> engine.images().tag(current.id(), kept.name()));
        tryRemoving(() -> engine.images().remove(kept.name()));
      }
    }
    change(image, deployed -> deployed.withKept(staying));
  }

  /** Removes the unused images that the agent pulled, except those that {@link #trim} keeps. */
  void removeOlder(Reference image, int count) {
    ImageRecord record = records.get(image);
    removeUnusedExcept(
        record,
        Stream.concat(
                newestUsable(record, count).stream().map(Kept::id),
                Stream.ofNullable(record.deployed().last().tagged()))
            .toList());
  }

  /** Removes all unused images that the agent pulled, after the tag itself has been removed. */
  public void removeAll(Reference image) {
    removeUnusedExcept(records.get(image), List.of());
  }

  /**
   * Cleans up after the policy key {@code track} has moved workloads from the tag {@code left} to a
   * newer one. A rollback goes back only to {@code left}, so the tag before that is removed, unless
   * the user wrote it or a container uses it.
   */
  void removeTagBefore(Reference left) {
    PreviousTag older = records.get(left).relations().previousTag();
    if (older != null
        && older.isTracked()
        && !older.name().equals(older.declared())
        && new InventoryReader(engine)
            .all()
            .references()
            .noneMatch(List.of(left, older.name())::contains)) {
      trim(left, 0);
      trim(older.name(), 0);
      tryRemoving(() -> engine.images().remove(older.name()));
    }
  }

  private List<Kept> newestUsable(ImageRecord record, int count) {
    Digest tagged = record.deployed().last().tagged();
    Content current =
        (tagged == null
                ? images.find(record.image().localName(), null)
                : images.describe(tagged, null))
            .map(LocalImage::content)
            .orElse(null);
    return record.deployed().kept().stream()
        .filter(
            kept ->
                images
                    .describe(kept.id(), null)
                    .filter(found -> record.canRollBackTo(found.content(), current))
                    .isPresent())
        .limit(count)
        .toList();
  }

  private void removeUnusedExcept(ImageRecord record, List<Digest> spared) {
    Set<Digest> gone = new HashSet<>();
    for (Digest id : record.deployed().pulled()) {
      if (spared.contains(id) || hasContainers(id)) {
        continue;
      }
      Optional<LocalImage> found = engine.images().find(id);
      if (found.isEmpty()
          || (!isWanted(found.get(), record) && tryRemoving(() -> remove(found.get())))) {
        gone.add(id);
      }
    }
    // An interrupted trim may have moved a removed image's extra tag to another image.
    record.deployed().kept().stream()
        .filter(kept -> gone.contains(kept.id()))
        .forEach(kept -> tryRemoving(() -> engine.images().remove(kept.name())));
    change(record.image(), deployed -> deployed.without(gone));
  }

  private boolean hasContainers(Digest image) {
    return containersByImage.get().getOrDefault(image, List.of()).stream()
        .anyMatch(id -> engine.containers().find(id).isPresent());
  }

  /**
   * Whether a user has tagged the image, or Puppet declares it by digest. Pulls hold no lock, so
   * another run may also have pulled it, and not yet tagged it.
   */
  private boolean isWanted(LocalImage image, ImageRecord record) {
    return !record.deployed().kept().stream().map(Kept::name).toList().containsAll(image.tags())
        || record.mayDeploy(image)
        || image.names().stream()
            .anyMatch(name -> name.digest() != null && records.get(name).puppet() != null);
  }

  private void remove(LocalImage image) {
    image.names().forEach(engine.images()::remove);
    engine.images().remove(image.id());
  }

  private void change(Reference image, UnaryOperator<DeployState> change) {
    records.update(image, record -> record.with(change.apply(record.deployed())));
  }

  private static boolean tryRemoving(Runnable removal) {
    try {
      removal.run();
      return true;
    } catch (EngineRefusal refusal) {
      LOG.debug("leaving an old image: {}", refusal.getMessage());
      return false;
    }
  }

  private static <T> List<T> prepend(T newest, List<T> rest, int limit) {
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
