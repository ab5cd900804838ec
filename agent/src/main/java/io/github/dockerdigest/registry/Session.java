package io.github.dockerdigest.registry;

import io.github.dockerdigest.image.Repository;
import java.time.Clock;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import okhttp3.HttpUrl;

/**
 * The interceptors and the authentication state for one registry, once it is known whether it
 * speaks HTTPS or HTTP.
 */
final class Session {
  private static final Pattern API_PATH = Pattern.compile("/v2/(.+)/(?:manifests|blobs)/[^/]+");

  private final HttpUrl root;
  private final HttpTransport transport;
  private final Retries retries;
  private final Tokens tokens;
  private final Map<String, Authorizer> authorizers = new ConcurrentHashMap<>();

  Session(HttpUrl root, HttpTransport transport, Retries retries, Clock clock) {
    this.root = root;
    this.transport = transport;
    this.retries = retries;
    this.tokens = new Tokens(new Redirects(retries), clock);
  }

  HttpUrl root() {
    return root;
  }

  HttpTransport transport() {
    return transport;
  }

  Response send(RegistryRequest request, Access access) {
    return new Redirects(hop -> authorize(hop, access)).send(request);
  }

  /**
   * Credentials are sent only to the registry itself. If it redirects to another registry, as
   * lscr.io does to ghcr.io, the agent authenticates there anonymously.
   */
  private Response authorize(RegistryRequest request, Access access) {
    if (Hosts.origin(request.url()).equals(Hosts.origin(root))) {
      return sendAuthenticated(request, access);
    }
    Matcher api = API_PATH.matcher(request.url().encodedPath());
    if (!api.matches()) {
      return retries.send(request);
    }
    Repository redirected = new Repository(Hosts.of(request.url()), api.group(1));
    return sendAuthenticated(request, Access.pull(redirected, deadline -> Optional.empty()));
  }

  private Response sendAuthenticated(RegistryRequest request, Access access) {
    return authorizers
        .computeIfAbsent(Hosts.origin(request.url()), origin -> new Authorizer(retries, tokens))
        .send(request, access);
  }
}
