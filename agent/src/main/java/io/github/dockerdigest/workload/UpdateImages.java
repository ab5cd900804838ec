package io.github.dockerdigest.workload;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.engine.Images;
import io.github.dockerdigest.engine.PullProgress;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.image.Repository;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.state.Update;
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

/** Moves an update's tags. An image that a prune has removed is pulled again, by digest. */
public final class UpdateImages {
  private static final Logger LOG = LoggerFactory.getLogger(UpdateImages.class);
  private static final int DIGESTS_PER_IMAGE = 4;

  private final Images images;
  private final ImageRetention keeper;
  private final Function<Repository, Optional<Credentials>> logins;
  private final Duration pullTimeout;

  public UpdateImages(
      Engine engine,
      ImageRetention keeper,
      Function<Repository, Optional<Credentials>> logins,
      Duration pullTimeout) {
    this.images = engine.images();
    this.keeper = keeper;
    this.logins = logins;
    this.pullTimeout = pullTimeout;
  }

  /**
   * Adds what the journal needs to get every image and tag back, also those of the containers that
   * are only recreated because they join an updated one.
   */
  Update withSources(Update planned) {
    Map<Digest, Repository> origins = new LinkedHashMap<>();
    Map<Reference, Update.Retag> tags = new LinkedHashMap<>();
    for (Update.Retag tag : planned.tags()) {
      tags.put(tag.name(), tag);
      Stream.of(tag.to(), tag.back())
          .filter(Objects::nonNull)
          .forEach(id -> origins.put(id, planned.image().repository()));
    }
    for (Workload move : planned.moves()) {
      Reference name = move.image();
      boolean retagged = planned.retagOf(name).isPresent();
      move.oldImage()
          .ifPresent(
              id -> origins.putIfAbsent(id, (retagged ? planned.image() : name).repository()));
      if (!retagged && name.digest() == null) {
        images
            .find(name)
            .ifPresent(
                image -> {
                  tags.put(name, new Update.Retag(name, image.id(), image.id()));
                  origins.putIfAbsent(image.id(), name.repository());
                });
      }
    }
    List<Update.Source> sources = new ArrayList<>();
    origins.forEach(
        (id, repository) ->
            images
                .find(id)
                .map(image -> source(image, repository))
                .or(() -> justPulled(planned, id))
                .ifPresent(sources::add));
    return planned.with(List.copyOf(tags.values()), sources);
  }

  /** Points the tags at the new images. */
  void advance(Update update) {
    Set<Digest> replaced = idsOfMovedTags(update, Update.Retag::back);
    for (Update.Source source : update.sources()) {
      boolean required = update.tags().stream().anyMatch(tag -> tag.to().equals(source.id()));
      if (required) {
        pullIfMissing(source);
      } else if (!replaced.contains(source.id())) {
        tryPullIfMissing(source);
      }
    }
    for (Update.Retag tag : update.tags()) {
      Digest back = tag.back();
      if (tag.name().equals(update.image())
          && back != null
          && !back.equals(tag.to())
          && images.find(back).isPresent()) {
        keeper.keep(update.image(), back);
      }
      images.tag(tag.to(), tag.name());
    }
  }

  /** Points the tags at the old images, as far as those can be had. */
  void revert(Update update) {
    Set<Digest> withdrawn = idsOfMovedTags(update, Update.Retag::to);
    update.sources().stream()
        .filter(source -> !withdrawn.contains(source.id()))
        .forEach(this::tryPullIfMissing);
    for (Update.Retag tag : update.tags()) {
      // A tag that stays may have been borrowed by an owner, in a run that was killed.
      Digest wanted = tag.back() == null && !update.moves().isEmpty() ? tag.to() : tag.back();
      if (wanted != null && images.find(wanted).isPresent()) {
        images.tag(wanted, tag.name());
      }
    }
  }

  /** {@code prune --all} also takes names off an image that is in use, if it has several. */
  boolean hasLostTag(Update update) {
    return update.tags().stream().anyMatch(tag -> images.find(tag.name()).isEmpty());
  }

  private static Set<Digest> idsOfMovedTags(
      Update update, Function<Update.Retag, @Nullable Digest> side) {
    return update.tags().stream()
        .filter(tag -> tag.back() != null && !tag.back().equals(tag.to()))
        .map(side)
        .collect(Collectors.toSet());
  }

  private static Update.Source source(LocalImage image, Repository repository) {
    List<Reference> digests =
        image.digestsIn(repository).stream().limit(DIGESTS_PER_IMAGE).map(repository::at).toList();
    return new Update.Source(image.id(), image.content().platform(), digests);
  }

  /** For the new image, if a prune has already taken it. */
  private static Optional<Update.Source> justPulled(Update planned, Digest id) {
    return planned
        .retagOf(planned.image())
        .filter(tag -> tag.to().equals(id))
        .flatMap(tag -> planned.deploys().stream().findFirst())
        .map(
            release ->
                new Update.Source(
                    id,
                    release.content().platform(),
                    List.of(planned.image().repository().at(release.digest()))));
  }

  /** The owner that needs the image reports that it is missing. */
  private void tryPullIfMissing(Update.Source source) {
    try {
      pullIfMissing(source);
    } catch (EngineUnavailableException lost) {
      throw lost;
    } catch (AgentException failure) {
      LOG.warn("{}", failure.getMessage());
    }
  }

  /** The registry may have deleted some of an image's digests. */
  private void pullIfMissing(Update.Source source) {
    Iterator<Reference> digests = source.digests().iterator();
    while (digests.hasNext() && images.find(source.id()).isEmpty()) {
      Reference digest = digests.next();
      try {
        images.pull(
            digest,
            source.platform(),
            logins.apply(digest.repository()),
            pullTimeout,
            PullProgress.SILENT);
      } catch (EngineUnavailableException lost) {
        throw lost;
      } catch (AgentException failure) {
        if (!digests.hasNext()) {
          throw failure.within("an image was removed during the update");
        }
      }
    }
  }
}
