package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.Deadline;
import java.util.function.UnaryOperator;
import okhttp3.HttpUrl;
import okhttp3.Request;

/**
 * An HTTP request with its limits.
 *
 * @param limit the maximum size of a successful response, in bytes; with 0 the body is not read
 */
record RegistryRequest(Request http, int limit, Deadline deadline) {
  /** {@code GET /v2/}, which every registry supports. */
  static RegistryRequest ping(HttpUrl root, Deadline deadline) {
    HttpUrl url = root.newBuilder().addPathSegments("v2/").build();
    return new RegistryRequest(new Request.Builder().url(url).build(), 0, deadline);
  }

  HttpUrl url() {
    return http.url();
  }

  RegistryRequest with(UnaryOperator<Request.Builder> change) {
    return new RegistryRequest(change.apply(http.newBuilder()).build(), limit, deadline);
  }
}
