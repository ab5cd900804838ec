package io.github.dockerdigest.registry;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.Deadline;
import java.time.Duration;
import java.util.List;
import javax.net.SocketFactory;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;
import okhttp3.Response;
import okio.BufferedSource;
import org.jspecify.annotations.Nullable;

/**
 * The tag of a request that carries a blob. No deadline suits every size and link, so such a
 * request ends when it stalls.
 */
final class Bulk implements AutoCloseable {
  private static final Duration LONGEST_UPLOAD = Duration.ofDays(7);

  /** After the last byte a registry may hash the blob, and move it in its storage. */
  private static final long BYTES_STORED_PER_SECOND = 10_000_000;

  private final Duration patience;
  private final long uploadSize;
  private final boolean download;
  private volatile @Nullable Response open;

  private Bulk(Duration patience, long uploadSize, boolean download) {
    this.patience = patience;
    this.uploadSize = uploadSize;
    this.download = download;
  }

  static Bulk download(Duration patience) {
    return new Bulk(patience, 0, true);
  }

  static Bulk upload(Duration patience, long size) {
    return new Bulk(patience, size, false);
  }

  /** Over HTTP/2, OkHttp buffers 16 MiB for each blob that arrives faster than it leaves. */
  OkHttpClient adapt(OkHttpClient client) {
    long storing = Math.min(uploadSize / BYTES_STORED_PER_SECOND, Duration.ofHours(1).toSeconds());
    SocketFactory sockets = client.socketFactory();
    return client
        .newBuilder()
        .protocols(List.of(Protocol.HTTP_1_1))
        .socketFactory(sockets instanceof TlsProxySockets ? sockets : new BufferedSockets())
        .writeTimeout(patience)
        .readTimeout(patience.plusSeconds(storing))
        .build();
  }

  /** By when the reply's headers must have come. */
  Deadline replyDeadline(Query query) {
    return download ? query.deadline() : Deadline.after(LONGEST_UPLOAD);
  }

  /** Takes a download that has begun, to be read as a stream. */
  boolean adopt(Response response) {
    if (!download || !response.isSuccessful()) {
      return false;
    }
    open = response;
    return true;
  }

  BufferedSource body() {
    return requireNonNull(open).body().source();
  }

  @Override
  public void close() {
    Response response = open;
    if (response != null) {
      response.close();
    }
  }
}
