package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import java.util.Set;
import okhttp3.HttpUrl;

/** Follows redirects. Nothing secret goes with one to another origin. */
record Redirects(Layer next) implements Layer {
  private static final int MOST = 10;
  private static final Set<Integer> STATUSES = Set.of(301, 302, 303, 307, 308);

  @Override
  public Reply send(Query first) {
    Query query = first;
    for (int hop = 0; hop <= MOST; hop++) {
      Reply reply = next.send(query);
      String location = reply.header("Location");
      HttpUrl target = location.isEmpty() ? null : query.url().resolve(location);
      if (!STATUSES.contains(reply.status()) || target == null) {
        return reply;
      }
      if (Hosts.origin(target).equals(Hosts.origin(query.url()))) {
        query = query.to(target);
      } else if (query.request().body() == null) {
        query =
            new Query(
                query.request().newBuilder().url(target).removeHeader("Authorization").build(),
                query.limit(),
                query.deadline());
      } else {
        return reply;
      }
    }
    throw new AgentException(
        ErrorKind.BAD_RESPONSE,
        "%s redirected more than %d times; check the registry's external address and its proxy"
            .formatted(Hosts.of(first.url()), MOST));
  }
}
