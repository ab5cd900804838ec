package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import java.io.IOException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import okhttp3.Response;
import okio.BufferedSource;
import okio.ByteString;

/**
 * Reads response bodies up to their size limits. Only two large bodies are read at a time, to keep
 * the heap small.
 */
final class Bodies {
  private static final int ERROR_LIMIT = 16 << 10;
  private static final int SMALL = 128 << 10;

  private final Semaphore large = new Semaphore(2);

  ByteString read(Response raw, RegistryRequest request) throws IOException {
    BufferedSource source = raw.body().source();
    if (!raw.isSuccessful()) {
      return errorBody(source);
    }
    if (request.limit() == 0) {
      return ByteString.EMPTY;
    }
    if (!source.request(Math.min(SMALL, request.limit()) + 1L)) {
      return source.readByteString();
    }
    request.deadline().acquire("other large downloads", large::tryAcquire);
    try {
      if (source.request(request.limit() + 1L)) {
        throw new AgentException(
            ErrorCode.LIMIT_EXCEEDED,
            "the response from %s is larger than the limit of %d MiB; check that the host is a registry"
                .formatted(Hosts.of(request.url()), request.limit() >> 20));
      }
      return source.readByteString();
    } finally {
      source.getBuffer().clear();
      large.release();
    }
  }

  /** The status is enough to report the error, so a long, slow or truncated body is ignored. */
  private static ByteString errorBody(BufferedSource source) {
    source.timeout().deadline(1, TimeUnit.SECONDS);
    try {
      return source.request(ERROR_LIMIT + 1L) ? ByteString.EMPTY : source.readByteString();
    } catch (IOException e) {
      return ByteString.EMPTY;
    }
  }
}
