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
 * An OkHttp tag for a request that transfers a blob. No deadline suits every size and bandwidth, so
 * such a request times out only if it stalls.
 */
final class BlobRequest implements AutoCloseable {
  private static final Duration MAX_UPLOAD_TIME = Duration.ofDays(7);

  /** After the last byte a registry may hash the blob, and move it in its storage. */
  private static final long BYTES_STORED_PER_SECOND = 10_000_000;

  private final Duration timeout;
  private final long uploadSize;
  private final boolean download;
  private volatile @Nullable Response open;

  private BlobRequest(Duration timeout, long uploadSize, boolean download) {
    this.timeout = timeout;
    this.uploadSize = uploadSize;
    this.download = download;
  }

  static BlobRequest download(Duration timeout) {
    return new BlobRequest(timeout, 0, true);
  }

  static BlobRequest upload(Duration timeout, long size) {
    return new BlobRequest(timeout, size, false);
  }

  /**
   * Forces HTTP/1.1: over HTTP/2, OkHttp buffers 16 MiB for each blob that arrives faster than it
   * leaves.
   */
  OkHttpClient adapt(OkHttpClient client) {
    long storing = Math.min(uploadSize / BYTES_STORED_PER_SECOND, Duration.ofHours(1).toSeconds());
    SocketFactory sockets = client.socketFactory();
    return client
        .newBuilder()
        .protocols(List.of(Protocol.HTTP_1_1))
        .socketFactory(sockets instanceof TlsProxySockets ? sockets : new BufferedSockets())
        .writeTimeout(timeout)
        .readTimeout(timeout.plusSeconds(storing))
        .build();
  }

  /** The deadline for the response headers. */
  Deadline responseDeadline(RegistryRequest request) {
    return download ? request.deadline() : Deadline.after(MAX_UPLOAD_TIME);
  }

  /**
   * Keeps the response of a successful download open, to be read as a stream. Returns whether it
   * did.
   */
  boolean keepOpen(Response response) {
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
