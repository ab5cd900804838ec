package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import java.util.Set;
import okhttp3.HttpUrl;

/** Follows redirects. Credentials and request bodies are never sent to another origin. */
record Redirects(Interceptor next) implements Interceptor {
  private static final int MAX_REDIRECTS = 10;
  private static final Set<Integer> STATUSES = Set.of(301, 302, 303, 307, 308);

  @Override
  public Response send(RegistryRequest original) {
    RegistryRequest request = original;
    for (int hop = 0; hop <= MAX_REDIRECTS; hop++) {
      Response response = next.send(request);
      String location = response.header("Location");
      HttpUrl target = location.isEmpty() ? null : request.url().resolve(location);
      if (!STATUSES.contains(response.status()) || target == null) {
        return response;
      }
      if (Hosts.origin(target).equals(Hosts.origin(request.url()))) {
        request = request.with(http -> http.url(target));
      } else if (request.http().body() == null) {
        request = request.with(http -> http.url(target).removeHeader("Authorization"));
      } else {
        return response;
      }
    }
    throw new AgentException(
        ErrorCode.LIMIT_EXCEEDED,
        "%s redirected more than %d times; check the registry's external address and its proxy"
            .formatted(Hosts.of(original.url()), MAX_REDIRECTS));
  }
}
