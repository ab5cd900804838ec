package io.github.dockerdigest.registry;

import io.github.dockerdigest.image.Repository;
import java.time.Clock;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import okhttp3.HttpUrl;

/** The layers for one registry once its scheme is known, with the challenges and tokens so far. */
final class Session {
  private static final Pattern API_PATH = Pattern.compile("/v2/(.+)/(?:manifests|blobs)/[^/]+");

  private final HttpUrl root;
  private final Wire wire;
  private final Retries retries;
  private final Tokens tokens;
  private final Map<String, Authorizer> authorizers = new ConcurrentHashMap<>();

  Session(HttpUrl root, Wire wire, Retries retries, Clock clock) {
    this.root = root;
    this.wire = wire;
    this.retries = retries;
    this.tokens = new Tokens(new Redirects(retries), clock);
  }

  HttpUrl root() {
    return root;
  }

  Wire wire() {
    return wire;
  }

  Reply send(Query query, Access access) {
    return new Redirects(hop -> authorize(hop, access)).send(query);
  }

  /**
   * Credentials are for the registry alone. Where it redirects to another registry, as lscr.io does
   * to ghcr.io, that one's challenge is answered anonymously.
   */
  private Reply authorize(Query hop, Access access) {
    if (Hosts.origin(hop.url()).equals(Hosts.origin(root))) {
      return challenged(hop, access);
    }
    Matcher api = API_PATH.matcher(hop.url().encodedPath());
    if (!api.matches()) {
      return retries.send(hop);
    }
    Repository there = new Repository(Hosts.of(hop.url()), api.group(1));
    return challenged(hop, Access.pull(there, deadline -> Optional.empty()));
  }

  private Reply challenged(Query hop, Access access) {
    return authorizers
        .computeIfAbsent(Hosts.origin(hop.url()), origin -> new Authorizer(retries, tokens))
        .send(hop, access);
  }
}
