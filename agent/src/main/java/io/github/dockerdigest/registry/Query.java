package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.Deadline;
import okhttp3.HttpUrl;
import okhttp3.Request;

/**
 * One request on its way through the layers.
 *
 * @param limit the most bytes that a successful reply may hold; with 0 its body is not read
 */
record Query(Request request, int limit, Deadline deadline) {
  HttpUrl url() {
    return request.url();
  }

  Query to(HttpUrl url) {
    return new Query(request.newBuilder().url(url).build(), limit, deadline);
  }

  Query authorized(String authorization) {
    return new Query(
        request.newBuilder().header("Authorization", authorization).build(), limit, deadline);
  }
}
