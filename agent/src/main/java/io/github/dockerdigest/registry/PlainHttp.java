package io.github.dockerdigest.registry;

import okhttp3.Request;

/**
 * An OkHttp tag for a request that is safe over plain HTTP: it has no secret, and its response is
 * verified by digest or is an anonymous token. Docker also follows redirects to blob storage
 * without TLS.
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
