package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.image.Descriptor;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import okhttp3.HttpUrl;
import okhttp3.Request;
import okhttp3.RequestBody;

/**
 * Uploads each blob in one request, or in chunks once a proxy has refused a large body. See
 * https://github.com/opencontainers/distribution-spec, "Pushing a blob in chunks".
 */
final class BlobUploader {
  private static final int ATTEMPTS = 3;
  private static final Duration PAUSE = Duration.ofMillis(250);
  private static final int TOO_LARGE = 413;
  private static final long LARGEST_CHUNK = 64 << 20;
  private static final long SMALLEST_CHUNK = 4 << 10;

  /** nginx's default limit. A lost connection is not put down to a body of this size or less. */
  private static final long USUALLY_ACCEPTED = 1 << 20;

  private final DirectRepository source;
  private final DirectRepository target;

  /** The largest body to send. What one blob learns serves the others. */
  private final AtomicLong limit = new AtomicLong(Long.MAX_VALUE);

  BlobUploader(DirectRepository source, DirectRepository target) {
    this.source = source;
    this.target = target;
  }

  /** {@code opened} is the reply to a mount that began an upload instead. */
  void upload(Descriptor blob, Optional<Reply> opened, LongConsumer position) {
    int attempt = 1;
    for (Reply session = opened.orElseGet(this::open); ; session = open()) {
      long minimum = minimumChunk(session);
      long size = Math.min(blob.size(), Math.max(limit.get(), minimum));
      try (BlobRelay relay = new BlobRelay(source, blob, position)) {
        Reply reply = send(session, relay, blob, size);
        if (reply.status() == TOO_LARGE && size > minimum) {
          lowerLimit(size);
          continue;
        }
        if (attempt == ATTEMPTS || !Retries.PASSING.contains(reply.status())) {
          target.successful(reply);
          return;
        }
        attempt++;
      } catch (NetworkFaults.Passing fault) {
        // A proxy that hangs up after its 413 breaks TLS before that answer can be read.
        boolean mayBeTooLarge =
            !(fault instanceof BlobRelay.DownloadBroke)
                && size > Math.max(minimum, USUALLY_ACCEPTED);
        if (attempt > 1 && mayBeTooLarge) {
          lowerLimit(size);
        } else if (attempt++ == ATTEMPTS) {
          throw fault;
        }
      }
      Deadline.after(target.patience()).sleep(PAUSE.multipliedBy(attempt - 1));
      // Perhaps only the reply was lost.
      if (target.hasBlob(blob)) {
        return;
      }
    }
  }

  /** Gives the first reply that is no success, or else the last. */
  private Reply send(Reply session, BlobRelay relay, Descriptor blob, long chunk) {
    if (chunk == blob.size()) {
      return finish(session, blob, relay.range(0, chunk));
    }
    Reply last = session;
    for (long start = 0; start < blob.size() && last.succeeded(); start += chunk) {
      long end = Math.min(start + chunk, blob.size());
      Request.Builder request =
          new Request.Builder()
              .patch(relay.range(start, end))
              .header("Content-Range", start + "-" + (end - 1))
              .tag(Bulk.class, Bulk.upload(target.patience(), end - start));
      last = target.send(request, location(last), 0);
    }
    return last.succeeded() ? finish(last, blob, RequestBody.EMPTY) : last;
  }

  private Reply finish(Reply previous, Descriptor blob, RequestBody rest) {
    HttpUrl url =
        location(previous)
            .newBuilder()
            .addQueryParameter("digest", blob.digest().toString())
            .build();
    Bulk bulk = Bulk.upload(target.patience(), blob.size());
    return target.send(new Request.Builder().put(rest).tag(Bulk.class, bulk), url, 0);
  }

  private Reply open() {
    return target.successful(
        target.send(new Request.Builder().post(RequestBody.EMPTY), "blobs/uploads/", 0));
  }

  /** To a power of two, as the limits of proxies often are. */
  private void lowerLimit(long refused) {
    limit.accumulateAndGet(Math.min(LARGEST_CHUNK, Long.highestOneBit(refused - 1)), Math::min);
  }

  private static long minimumChunk(Reply session) {
    String asked = session.header("OCI-Chunk-Min-Length");
    return Math.max(SMALLEST_CHUNK, asked.matches("[0-9]{1,18}") ? Long.parseLong(asked) : 0);
  }

  private static HttpUrl location(Reply reply) {
    String location = reply.header("Location");
    HttpUrl url = location.isEmpty() ? null : reply.request().url().resolve(location);
    if (url == null) {
      throw new AgentException(
          ErrorKind.BAD_RESPONSE,
          reply.host() + " gave no address for the upload; check that it is a registry");
    }
    return url;
  }
}
