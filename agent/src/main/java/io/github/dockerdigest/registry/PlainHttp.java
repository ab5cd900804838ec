package io.github.dockerdigest.registry;

import okhttp3.Request;

/**
 * Marks a request that loses nothing over plain HTTP: it carries no secret, and its answer is
 * verified by a digest or is only an anonymous token. Docker follows a registry to such storage.
 */
final class PlainHttp {
  private PlainHttp() {}

  static Request.Builder allow(Request.Builder request) {
    return request.tag(PlainHttp.class, new PlainHttp());
  }

  static boolean isAllowed(Request request) {
    return request.tag(PlainHttp.class) != null && request.header("Authorization") == null;
  }
}
