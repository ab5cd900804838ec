package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.engine.Containers;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.engine.LocalImage;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.state.Move;
import java.util.List;
import java.util.Optional;

/**
 * Has Compose recreate a service. Compose removes the old containers, so the way back is to
 * recreate it again, from the old image.
 */
final class ComposeOwner implements Owner {
  private final Engine engine;
  private final HostImages images;
  private final ComposeProgram compose;

  ComposeOwner(Engine engine, HostImages images, ComposeProgram compose) {
    this.engine = engine;
    this.images = images;
    this.compose = compose;
  }

  /** Compose hands such a volume on only where the engine shows that the next image declares it. */
  @Override
  public void prepare(Move move) {
    ComposeMove notes = new ComposeMove(move);
    for (String path : notes.imageVolumes()) {
      if (!declares(move.image().localName(), path) || !declares(notes.oldImage(), path)) {
        throw Refusals.of(
            notes.service(),
            "Compose would drop its anonymous volume at %s, as it cannot find it in both the old and the new image"
                .formatted(Text.printable(path)),
            "list that path under the service's `volumes`, and run `docker compose up --detach`");
      }
    }
  }

  @Override
  public void advance(Move move, Gate gate) {
    ComposeMove notes = new ComposeMove(move);
    ComposeRun run = new ComposeRun(engine.containers(), compose, notes, gate);
    List<Inspection> replicas = run.takeStock();
    if (replicas.isEmpty()) {
      return;
    }
    if (replicas.stream().allMatch(notes::isOld)) {
      // The files may have been edited since the plan was made.
      ComposeService service = notes.service();
      new ComposeDrift(engine.containers(), service, ComposeModel.read(compose, service))
          .requireSameDefinition(replicas);
    }
    boolean recreate = replicas.stream().anyMatch(each -> notes.isOld(each) || isCutOff(each));
    if (recreate || isDown(move, replicas)) {
      run.up(recreate);
    }
    run.passGate();
  }

  @Override
  public void revert(Move move, Gate gate) {
    ComposeMove notes = new ComposeMove(move);
    ComposeRun run = new ComposeRun(engine.containers(), compose, notes, gate);
    List<Inspection> replicas = run.takeStock();
    Digest tagged =
        images.find(move.image().localName(), null).map(LocalImage::id).orElse(notes.oldImage());
    Digest wanted = isWayBack(tagged, notes) ? tagged : notes.oldImage();
    boolean recreate =
        replicas.stream()
            .anyMatch(
                each ->
                    isCutOff(each)
                        || !(notes.isOld(each) || each.container().imageId().equals(wanted)));
    if (!recreate && !isDown(move, replicas)) {
      return;
    }
    if (wanted.equals(tagged)) {
      run.up(recreate);
    } else {
      // The service was behind its tag, and Compose can only deploy what the tag has.
      engine.images().tag(wanted, move.image());
      try {
        run.up(recreate);
      } finally {
        engine.images().tag(tagged, move.image());
      }
    }
    run.passGate();
  }

  private boolean isWayBack(Digest tagged, ComposeMove notes) {
    Optional<Content> old = images.find(notes.oldImage(), null).map(LocalImage::content);
    return old.isEmpty()
        || notes.move().image().digest() != null
        || images.find(tagged, null).filter(image -> image.content().sameAs(old.get())).isPresent();
  }

  private static boolean isDown(Move move, List<Inspection> replicas) {
    return move.running() && !replicas.stream().allMatch(Inspection::running);
  }

  /** Whether a container that it is tied to has been replaced or restarted under it. */
  private boolean isCutOff(Inspection replica) {
    Containers containers = engine.containers();
    return Dependants.joinedBy(replica).stream()
            .map(containers::find)
            .anyMatch(
                joined ->
                    joined.isEmpty()
                        || (replica.running()
                            && joined.get().startedAt().isAfter(replica.startedAt())))
        || Json.strings(replica.json().at("/HostConfig/VolumesFrom")).stream()
            .anyMatch(lender -> containers.find(lender).isEmpty());
  }

  private boolean declares(Object image, String path) {
    return engine
        .images()
        .find(image)
        .filter(found -> found.defaults().path("Volumes").has(path))
        .isPresent();
  }
}
