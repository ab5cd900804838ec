package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Durations;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.image.Descriptor;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import okhttp3.MediaType;
import okhttp3.Request;
import okhttp3.RequestBody;
import okio.BufferedSink;
import okio.BufferedSource;
import okio.Okio;

/** Streams a blob from its source into one upload, whole or in chunks, and verifies its digest. */
final class BlobRelay implements AutoCloseable {
  private static final MediaType OCTETS = MediaType.get("application/octet-stream");

  /**
   * A transfer has stalled if fewer bytes than this arrive within the timeout. A larger value would
   * exceed Okio's buffer pool and create garbage.
   */
  private static final int STEP = 32 << 10;

  private final DirectRepository source;
  private final Descriptor blob;
  private final LongConsumer position;
  private final DigestOutputStream hash;
  private volatile BlobRequest download;
  private String host = "";

  /** The number of bytes read so far; negative before the download begins. */
  private long bytesRead = -1;

  BlobRelay(DirectRepository source, Descriptor blob, LongConsumer position) {
    this.source = source;
    this.blob = blob;
    this.position = position;
    this.hash = new DigestOutputStream(OutputStream.nullOutputStream(), blob.digest().newHash());
    this.download = BlobRequest.download(source.timeout());
  }

  /**
   * A request body with part of the blob. A failed download throws {@link AgentException}, and only
   * a failed upload throws {@code IOException}, so that the message names the side that failed.
   */
  RequestBody range(long start, long end) {
    return new RequestBody() {
      @Override
      public MediaType contentType() {
        return OCTETS;
      }

      @Override
      public long contentLength() {
        return end - start;
      }

      /** An upload session cannot accept the same bytes twice. */
      @Override
      public boolean isOneShot() {
        return true;
      }

      @Override
      public void writeTo(BufferedSink sink) throws IOException {
        seek(start);
        relay(end, sink);
      }
    };
  }

  @Override
  public void close() {
    download.close();
  }

  /**
   * A range is sent again after a 401, a 429 or a redirect. The download then restarts, so that the
   * hash stays correct.
   */
  private void seek(long start) throws IOException {
    if (bytesRead == start) {
      return;
    }
    download.close();
    download = BlobRequest.download(source.timeout());
    Request.Builder request =
        RepositoryClient.blobRequest()
            .header("Accept-Encoding", "identity")
            .tag(BlobRequest.class, download);
    Response response = source.successful(source.send(request, "blobs/" + blob.digest(), 0));
    if (response.isWebPage()) {
      throw StatusErrors.webPage(response);
    }
    host = response.host();
    hash.getMessageDigest().reset();
    bytesRead = 0;
    if (start > 0) {
      relay(start, Okio.buffer(Okio.blackhole()));
    }
  }

  private void relay(long end, BufferedSink sink) throws IOException {
    do {
      step(download.body(), sink, (int) Math.min(STEP, end - bytesRead));
      position.accept(bytesRead);
    } while (bytesRead < end);
  }

  private void step(BufferedSource body, BufferedSink sink, int wanted) throws IOException {
    int available = await(body, wanted);
    body.getBuffer().copyTo(hash, 0, available);
    bytesRead += available;
    // Verify before sending the last bytes, in case the target does not check digests.
    if (available < wanted
        || (bytesRead == blob.size() && !blob.digest().isResultOf(hash.getMessageDigest()))) {
      throw new AgentException(
          ErrorCode.DIGEST_MISMATCH,
          "the data that %s sent does not match its digest and size; push the source again, and check any cache in between"
              .formatted(host));
    }
    sink.write(body.getBuffer(), available);
  }

  /**
   * Fills the body's own buffer, which saves two copies. Returns less than {@code wanted} only at
   * the end of the body.
   */
  private int await(BufferedSource body, int wanted) {
    body.timeout().deadline(source.timeout().toNanos(), TimeUnit.NANOSECONDS);
    try {
      return body.request(wanted) ? wanted : (int) body.getBuffer().size();
    } catch (InterruptedIOException e) {
      throw new AgentException(
          ErrorCode.TIMEOUT,
          "the download from %s stalled for %s; check the network, or raise --timeout"
              .formatted(host, Durations.format(source.timeout())));
    } catch (IOException e) {
      throw new AgentException(
          ErrorCode.DOWNLOAD_INTERRUPTED,
          "the download from " + host + " broke off; try again, and check any proxy in between");
    }
  }
}
