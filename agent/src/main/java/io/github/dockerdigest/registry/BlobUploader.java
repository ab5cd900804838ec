package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.image.Descriptor;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import okhttp3.HttpUrl;
import okhttp3.Request;
import okhttp3.RequestBody;

/**
 * Uploads each blob in one request, or in chunks after a proxy has rejected a large body. See
 * https://github.com/opencontainers/distribution-spec/blob/main/spec.md#pushing-blobs
 */
final class BlobUploader {
  private static final int ATTEMPTS = 3;
  private static final Duration PAUSE = Duration.ofMillis(250);
  private static final int TOO_LARGE = 413;
  private static final long MAX_CHUNK = 64 << 20;
  private static final long MIN_CHUNK = 4 << 10;

  /**
   * nginx's default limit. If a body is no larger than this, a lost connection is not attributed to
   * its size.
   */
  private static final long USUALLY_ACCEPTED = 1 << 20;

  private final DirectRepository source;
  private final DirectRepository target;

  /** The largest body to send. It is shared by all blobs of a copy. */
  private final AtomicLong limit = new AtomicLong(Long.MAX_VALUE);

  BlobUploader(DirectRepository source, DirectRepository target) {
    this.source = source;
    this.target = target;
  }

  /**
   * Uploads one blob, with retries.
   *
   * @param opened the response to a mount request, if the registry started an upload session
   *     instead
   * @param position receives the number of bytes sent
   */
  void upload(Descriptor blob, Optional<Response> opened, LongConsumer position) {
    int attempt = 1;
    for (Response session = opened.orElseGet(this::open); ; session = open()) {
      long minimum = minimumChunk(session);
      long size = Math.min(blob.size(), Math.max(limit.get(), minimum));
      try (BlobRelay relay = new BlobRelay(source, blob, position)) {
        Response response = send(session, relay, blob, size);
        if (response.status() == TOO_LARGE && size > minimum) {
          lowerLimit(size);
          continue;
        }
        if (attempt == ATTEMPTS || !Retries.TRANSIENT_STATUSES.contains(response.status())) {
          target.successful(response);
          return;
        }
        attempt++;
      } catch (AgentException error) {
        if (!Retries.isTransient(error)) {
          throw error;
        }
        // If a proxy closes the connection after its 413, TLS fails before the status can be read.
        boolean mayBeTooLarge =
            error.code() != ErrorCode.DOWNLOAD_INTERRUPTED
                && size > Math.max(minimum, USUALLY_ACCEPTED);
        if (attempt > 1 && mayBeTooLarge) {
          lowerLimit(size);
        } else if (attempt++ == ATTEMPTS) {
          throw error;
        }
      }
      Deadline.after(target.timeout()).sleep(PAUSE.multipliedBy(attempt - 1));
      // The upload may have succeeded although its response was lost.
      if (target.hasBlob(blob)) {
        return;
      }
    }
  }

  /** Returns the first unsuccessful response, or else the last response. */
  private Response send(Response session, BlobRelay relay, Descriptor blob, long chunk) {
    if (chunk == blob.size()) {
      return finish(session, blob, relay.range(0, chunk));
    }
    Response last = session;
    for (long start = 0; start < blob.size() && last.succeeded(); start += chunk) {
      long end = Math.min(start + chunk, blob.size());
      Request.Builder request =
          new Request.Builder()
              .patch(relay.range(start, end))
              .header("Content-Range", start + "-" + (end - 1))
              .tag(BlobRequest.class, BlobRequest.upload(target.timeout(), end - start));
      last = target.send(request, location(last), 0);
    }
    return last.succeeded() ? finish(last, blob, RequestBody.EMPTY) : last;
  }

  private Response finish(Response previous, Descriptor blob, RequestBody rest) {
    HttpUrl url =
        location(previous)
            .newBuilder()
            .addQueryParameter("digest", blob.digest().toString())
            .build();
    BlobRequest blobRequest = BlobRequest.upload(target.timeout(), blob.size());
    return target.send(new Request.Builder().put(rest).tag(BlobRequest.class, blobRequest), url, 0);
  }

  private Response open() {
    return target.successful(
        target.send(new Request.Builder().post(RequestBody.EMPTY), "blobs/uploads/", 0));
  }

  /** Rounds down to a power of two, as proxies often have such limits. */
  private void lowerLimit(long refused) {
    limit.accumulateAndGet(Math.min(MAX_CHUNK, Long.highestOneBit(refused - 1)), Math::min);
  }

  private static long minimumChunk(Response session) {
    String minLength = session.header("OCI-Chunk-Min-Length");
    return Math.max(MIN_CHUNK, minLength.matches("[0-9]{1,18}") ? Long.parseLong(minLength) : 0);
  }

  private static HttpUrl location(Response response) {
    String location = response.header("Location");
    HttpUrl url = location.isEmpty() ? null : response.request().url().resolve(location);
    if (url == null) {
      throw new AgentException(
          ErrorCode.BAD_RESPONSE,
          response.host() + " returned no upload location; check that it is a registry");
    }
    return url;
  }
}
