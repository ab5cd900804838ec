package io.github.dockerdigest.execute;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.engine.EngineRefusal;
import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.engine.Images;
import io.github.dockerdigest.engine.PullProgress;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.image.Repository;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.plan.JournalEntry;
import io.github.dockerdigest.plan.JournalEntry.Source;
import io.github.dockerdigest.plan.Update;
import io.github.dockerdigest.plan.Update.ImageChange;
import io.github.dockerdigest.plan.Update.Retag;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.resolve.Logins;
import io.github.dockerdigest.workload.HostImages;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves the tags of an update. An image that a prune has removed is pulled again, by digest, from
 * its {@link Source} in the journal.
 *
 * @param seen the same images, with a cache of those that this run has inspected
 */
public record UpdateImages(
    Images images, HostImages seen, ImageRetention retention, Logins logins, Duration pullTimeout) {
  private static final Logger LOG = LoggerFactory.getLogger(UpdateImages.class);
  private static final int DIGESTS_PER_IMAGE = 4;

  /**
   * The journal entry for an update, with what is needed to restore every image and tag. That
   * includes the tags that it does not move but starts containers from, which must keep their
   * images.
   */
  JournalEntry entryFor(Update update) {
    Map<Digest, Repository> origins = new LinkedHashMap<>();
    for (ImageChange change : update.images()) {
      for (Retag tag : change.tags()) {
        Stream.of(tag.to(), tag.previous())
            .filter(Objects::nonNull)
            .forEach(id -> origins.put(id, change.image().repository()));
      }
    }
    Map<Reference, Digest> unchanged = new LinkedHashMap<>();
    for (Workload workload : update.workloads()) {
      Reference name = workload.image();
      boolean retagged = update.retagOf(name).isPresent();
      Reference origin = retagged ? update.imagesOf(workload.name()).get(0).image() : name;
      workload.oldImage().ifPresent(id -> origins.putIfAbsent(id, origin.repository()));
      if (!retagged) {
        workload.imageToRetag().ifPresent(id -> unchanged.put(name, id));
      }
      workload
          .images()
          .filter(tag -> tag.digest() == null && update.retagOf(tag).isEmpty())
          .forEach(tag -> unchanged.computeIfAbsent(tag, this::idOf));
    }

    unchanged.forEach((tag, id) -> origins.putIfAbsent(id, tag.repository()));
    List<Source> sources = new ArrayList<>();
    origins.forEach(
        (id, repository) ->
            seen.describeOrRecall(id)
                .map(image -> remember(image, repository))
                .or(() -> justPulled(update, id))
                .ifPresent(sources::add));
    List<Retag> kept =
        unchanged.entrySet().stream()
            .map(tag -> new Retag(tag.getKey(), tag.getValue(), tag.getValue()))
            .toList();
    return JournalEntry.of(update.withTags(kept), sources);
  }

  private @Nullable Digest idOf(Reference tag) {
    return images.find(tag).map(LocalImage::id).orElse(null);
  }

  void setTags(JournalEntry entry) {
    entry.update().images().forEach(change -> setTags(entry, change));
  }

  /** Points the tags at the new images. */
  void setTags(JournalEntry entry, ImageChange change) {
    Set<Digest> replaced = idsOfMovedTags(entry.update(), Retag::previous);
    List<Digest> deployed = change.tags().stream().map(Retag::to).toList();
    entry.sources().stream()
        .filter(source -> !deployed.contains(source.id()) && !replaced.contains(source.id()))
        .forEach(this::tryPullIfMissing);
    for (Retag tag : change.tags()) {
      Digest previous = tag.previous();
      if (tag.name().equals(change.image()) && previous != null && !previous.equals(tag.to())) {
        unlessRemoved(() -> retention.keep(change.image(), previous));
      }
      if (!unlessRemoved(() -> images.tag(tag.to(), tag.name()))) {
        entry.sources().stream()
            .filter(source -> source.id().equals(tag.to()))
            .forEach(this::pullIfMissing);
        images.tag(tag.to(), tag.name());
      }
    }
  }

  /**
   * False if the image is gone. Looking for it first would cost the engine more than tagging it.
   */
  private static boolean unlessRemoved(Runnable tagging) {
    try {
      tagging.run();
      return true;
    } catch (EngineRefusal refusal) {
      if (!refusal.isForRemovedObject()) {
        throw refusal;
      }
      return false;
    }
  }

  void restoreTags(JournalEntry entry) {
    entry.update().images().forEach(change -> restoreTags(entry, change));
  }

  /** Points the tags at the previous images, as far as those are available. */
  void restoreTags(JournalEntry entry, ImageChange change) {
    Set<Digest> withdrawn = idsOfMovedTags(entry.update(), Retag::to);
    entry.sources().stream()
        .filter(source -> !withdrawn.contains(source.id()))
        .forEach(this::tryPullIfMissing);
    for (Retag tag : change.tags()) {
      // A tag can be moved temporarily to create a container, and a killed run leaves it there.
      Digest desired =
          tag.previous() == null && !entry.update().workloads().isEmpty()
              ? tag.to()
              : change.restored(tag);
      if (desired != null && images.find(desired).isPresent()) {
        images.tag(desired, tag.name());
      }
    }
  }

  /** {@code prune --all} also removes names from an image that is in use, if it has several. */
  boolean hasLostTag(Update update) {
    return update.tags().stream().anyMatch(tag -> images.find(tag.name()).isEmpty());
  }

  /** Whether a tag is missing, or someone has put another image under it since it was set. */
  boolean hasMovedTag(Update update) {
    return update.tags().stream()
        .anyMatch(
            tag -> images.find(tag.name()).filter(image -> image.id().equals(tag.to())).isEmpty());
  }

  private static Set<Digest> idsOfMovedTags(Update update, Function<Retag, @Nullable Digest> side) {
    return update.tags().stream()
        .filter(tag -> tag.previous() != null && !tag.previous().equals(tag.to()))
        .map(side)
        .collect(Collectors.toSet());
  }

  /** The journal ends with the update, and a rollback may need the image long after that. */
  private Source remember(LocalImage image, Repository repository) {
    Source source = source(image, repository);
    seen.remember(image.id(), image.content(), source.digests());
    return source;
  }

  /** Pulls an image of an earlier update again, if a prune has removed it. */
  public void tryPullIfMissing(Digest id, Repository repository) {
    seen.describeOrRecall(id).ifPresent(image -> tryPullIfMissing(source(image, repository)));
  }

  private static Source source(LocalImage image, Repository repository) {
    List<Reference> digests =
        image.digestsIn(repository).stream().limit(DIGESTS_PER_IMAGE).map(repository::at).toList();
    return new Source(image.id(), image.content().platform(), digests);
  }

  /** The source of a new image that a prune has already removed. */
  private Optional<Source> justPulled(Update update, Digest id) {
    for (ImageChange change : update.images()) {
      if (change.tags().stream().anyMatch(tag -> tag.to().equals(id))
          && !change.deploys().isEmpty()) {
        ImageVersion version = change.deploys().get(0);
        List<Reference> digests = List.of(change.image().repository().at(version.digest()));
        seen.remember(id, version.content(), digests);
        return Optional.of(new Source(id, version.content().platform(), digests));
      }
    }
    return Optional.empty();
  }

  /** Only warns if the pull fails. A step that needs the image then reports that it is missing. */
  public void tryPullIfMissing(Source source) {
    try {
      pullIfMissing(source);
    } catch (EngineUnavailableException lost) {
      throw lost;
    } catch (AgentException error) {
      LOG.warn("{}", error.getMessage());
    }
  }

  /** The registry may have deleted some of an image's digests. */
  private void pullIfMissing(Source source) {
    Iterator<Reference> digests = source.digests().iterator();
    while (digests.hasNext() && images.find(source.id()).isEmpty()) {
      Reference digest = digests.next();
      try {
        pull(digest, source.platform());
      } catch (EngineUnavailableException lost) {
        throw lost;
      } catch (AgentException error) {
        if (!digests.hasNext()) {
          throw new AgentException(
              ErrorCode.REMOVED_DURING_UPDATE,
              "an image was removed during the update: " + error.getMessage(),
              error);
        }
      }
    }
  }

  public void pull(Reference digest, Platform platform) {
    images.pull(
        digest, platform, logins.forEngine(digest.repository()), pullTimeout, PullProgress.SILENT);
  }
}
