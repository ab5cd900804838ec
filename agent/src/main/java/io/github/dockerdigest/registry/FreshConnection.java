package io.github.dockerdigest.registry;

import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import okhttp3.ConnectionPool;
import okhttp3.OkHttpClient;
import okhttp3.Request;

/**
 * An OkHttp tag for a request that must be able to reach any replica of a registry. A load balancer
 * picks a replica for each connection, and round-robin DNS has a replica behind each address.
 */
final class FreshConnection {
  private FreshConnection() {}

  static Request.Builder mark(Request.Builder request) {
    return request
        .tag(FreshConnection.class, new FreshConnection())
        .header("Cache-Control", "no-cache");
  }

  /** The client to send {@code request} with. */
  static OkHttpClient clientFor(Request request, OkHttpClient shared) {
    if (request.tag(FreshConnection.class) == null) {
      return shared;
    }
    return shared
        .newBuilder()
        .connectionPool(new ConnectionPool(0, 1, TimeUnit.SECONDS))
        .dns(
            host -> {
              List<InetAddress> addresses = new ArrayList<>(shared.dns().lookup(host));
              Collections.shuffle(addresses);
              return addresses;
            })
        .build();
  }
}
