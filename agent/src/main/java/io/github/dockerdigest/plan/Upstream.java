package io.github.dockerdigest.plan;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the registry has for a local tag or a swarm service.
 *
 * @param digest null if the registry was not asked, or did not answer
 * @param offered the registry's version; null if the local tag or the service has that digest
 *     already
 * @param candidates the contents that are waiting to be deployed, oldest first; the last is {@code
 *     offered}. Empty if the image is pinned, or if {@code offered} has the deployed content
 * @param metadataChange what changed, if the digest moved and the content did not
 * @param flapping why the registry's latest digest is not accepted, if the tag keeps switching
 *     between two images or has moved back without confirmation
 */
public record Upstream(
    @Nullable Digest digest,
    @Nullable ImageVersion offered,
    List<Candidate> candidates,
    String metadataChange,
    @Nullable String flapping,
    @Nullable AgentException error) {

  public static final Upstream NOT_ASKED = new Upstream(null, null, List.of(), "", null, null);

  public static Upstream failed(AgentException error) {
    return new Upstream(null, null, List.of(), "", null, error);
  }

  public static Upstream unchanged(Digest digest, @Nullable String flapping) {
    return new Upstream(digest, null, List.of(), "", flapping, null);
  }

  public static Upstream offering(
      ImageVersion version, List<Candidate> candidates, @Nullable String flapping) {
    return new Upstream(
        version.digest(), version, candidates, Difference.UNEXPLAINED, flapping, null);
  }

  public Upstream withMetadataChange(String change) {
    return new Upstream(digest, offered, candidates, change, flapping, error);
  }

  public boolean differsFrom(@Nullable Content deployed) {
    return offered != null && !offered.content().sameAs(deployed);
  }
}
