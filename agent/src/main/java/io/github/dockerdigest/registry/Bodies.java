package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import java.io.IOException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import okhttp3.Response;
import okio.BufferedSource;
import okio.ByteString;

/** Reads bodies within their limits, and few large ones at a time, so that a small heap will do. */
final class Bodies {
  private static final int ERROR_LIMIT = 16 << 10;
  private static final int SMALL = 128 << 10;

  private final Semaphore large = new Semaphore(2);

  ByteString read(Response response, Query query) throws IOException {
    BufferedSource source = response.body().source();
    if (!response.isSuccessful()) {
      return explanation(source);
    }
    if (query.limit() == 0) {
      return ByteString.EMPTY;
    }
    if (!source.request(Math.min(SMALL, query.limit()) + 1L)) {
      return source.readByteString();
    }
    query.deadline().acquire("other large downloads", large::tryAcquire);
    try {
      if (source.request(query.limit() + 1L)) {
        throw new AgentException(
            ErrorKind.BAD_RESPONSE,
            "the answer of %s is larger than the limit of %d MiB; check that the host is a registry"
                .formatted(Hosts.of(query.url()), query.limit() >> 20));
      }
      return source.readByteString();
    } finally {
      source.getBuffer().clear();
      large.release();
    }
  }

  /** The status already says what happened, so a body that is long, slow or cut is not a fault. */
  private static ByteString explanation(BufferedSource source) {
    source.timeout().deadline(1, TimeUnit.SECONDS);
    try {
      return source.request(ERROR_LIMIT + 1L) ? ByteString.EMPTY : source.readByteString();
    } catch (IOException e) {
      return ByteString.EMPTY;
    }
  }
}
