package io.github.dockerdigest.state;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Workload;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An {@link Update} on disk: one journal entry. */
record StoredUpdate(
    StoredEvent event,
    List<StoredTag> tags,
    List<StoredMove> moves,
    List<StoredVersion> deploys,
    List<StoredVersion> withdraws,
    StoredSafeguards safeguards,
    String phase,
    @Nullable StoredFailure failure,
    List<StoredSource> sources) {
  record StoredTag(Reference name, Digest to, @Nullable Digest back) {}

  record StoredMove(String kind, String name, Reference image, boolean running, ObjectNode notes) {}

  record StoredSafeguards(Duration healthTimeout, Duration settle, boolean rollback, int keep) {}

  record StoredFailure(ErrorKind kind, String message, String workload) {}

  record StoredSource(Digest id, Platform platform, List<Reference> digests) {}

  static StoredUpdate of(Update update) {
    Safeguards limits = update.safeguards();
    return new StoredUpdate(
        StoredEvent.of(update.event()),
        update.tags().stream().map(tag -> new StoredTag(tag.name(), tag.to(), tag.back())).toList(),
        update.moves().stream()
            .map(
                move ->
                    new StoredMove(
                        move.kind().name(),
                        move.name(),
                        move.image(),
                        move.running(),
                        move.notes()))
            .toList(),
        StoredVersion.ofAll(update.deploys()),
        StoredVersion.ofAll(update.withdraws()),
        new StoredSafeguards(
            limits.healthTimeout(), limits.settle(), limits.rollback(), limits.keep()),
        update.phase().name(),
        Nullables.map(
            update.setback(),
            cause -> new StoredFailure(cause.kind(), cause.message(), cause.workload())),
        update.sources().stream()
            .map(source -> new StoredSource(source.id(), source.platform(), source.digests()))
            .toList());
  }

  Update toUpdate() {
    return new Update(
        event.toEvent(),
        tags.stream().map(tag -> new Update.Retag(tag.name(), tag.to(), tag.back())).toList(),
        moves.stream()
            .map(
                move ->
                    new Workload(
                        Workload.Kind.valueOf(move.kind()),
                        move.name(),
                        move.image(),
                        move.running(),
                        move.notes()))
            .toList(),
        StoredVersion.toVersions(deploys),
        StoredVersion.toVersions(withdraws),
        new Safeguards(
            safeguards.healthTimeout(),
            safeguards.settle(),
            safeguards.rollback(),
            safeguards.keep()),
        Update.Phase.valueOf(phase),
        Nullables.map(
            failure, cause -> new Update.Setback(cause.kind(), cause.message(), cause.workload())),
        sources.stream()
            .map(source -> new Update.Source(source.id(), source.platform(), source.digests()))
            .toList());
  }
}
