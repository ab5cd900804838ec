package io.github.dockerdigest.workload;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.engine.Service;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.image.Repository;
import io.github.dockerdigest.state.Move;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Finds who owns each workload. Planning changes nothing, and refuses what cannot be done safely.
 */
public final class Owners {
  private final Engine engine;
  private final HostImages images;

  /**
   * What owners need besides the engine.
   *
   * @param unitPrefix what comes before a container's name in the name of its systemd unit
   * @param logins the credentials for a repository, for swarm nodes to pull with
   */
  public record Tools(
      Environment environment,
      String unitPrefix,
      Function<Repository, Optional<Credentials>> logins) {}

  public Owners(Engine engine, HostImages images, Tools tools) {
    this.engine = engine;
    this.images = images;
  }

  /** The moves that bring {@code containers} onto whatever their tags will have. */
  public List<Move> plan(List<Inspection> containers) {
    return new PlainPlanner(engine, images, container -> true).plan(containers);
  }

  /** The move that puts {@code service} on {@code target}. */
  public Move plan(Service service, Reference target) {
    return new Move(
        Move.Kind.SWARM,
        service.name(),
        target,
        true,
        Json.object().put("before", service.image()));
  }

  Owner of(Move move) {
    return new PlainOwner(engine, images);
  }
}
