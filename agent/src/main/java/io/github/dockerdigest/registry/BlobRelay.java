package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Durations;
import io.github.dockerdigest.base.ErrorKind;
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

/** Reads a blob from its source for one upload, in one piece or several, and verifies it. */
final class BlobRelay implements AutoCloseable {
  private static final MediaType OCTETS = MediaType.get("application/octet-stream");

  /**
   * A transfer has stalled when less than this moves within the time-out. More would outgrow Okio's
   * pool of buffers, and make garbage.
   */
  private static final int STEP = 32 << 10;

  /** The source broke off, which says nothing about what the target accepts. */
  static final class DownloadBroke extends NetworkFaults.Passing {
    DownloadBroke(String message) {
      super(ErrorKind.UNREACHABLE, message);
    }
  }

  private final DirectRepository source;
  private final Descriptor blob;
  private final LongConsumer position;
  private final DigestOutputStream hash;
  private volatile Bulk download;
  private String host = "";

  /** How much of the download has been read; negative before it begins. */
  private long done = -1;

  BlobRelay(DirectRepository source, Descriptor blob, LongConsumer position) {
    this.source = source;
    this.blob = blob;
    this.position = position;
    this.hash = new DigestOutputStream(OutputStream.nullOutputStream(), blob.digest().newHash());
    this.download = Bulk.download(source.patience());
  }

  /** Only the target's faults are {@code IOException}s, so that each side is blamed for its own. */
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

      /** An upload that has taken some bytes cannot take them again. */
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

  /** A range is sent twice after a 401, a 429 or a redirect. The hash then needs a new download. */
  private void seek(long start) throws IOException {
    if (done == start) {
      return;
    }
    download.close();
    download = Bulk.download(source.patience());
    Request.Builder request =
        Source.blobRequest().header("Accept-Encoding", "identity").tag(Bulk.class, download);
    Reply reply = source.successful(source.send(request, "blobs/" + blob.digest(), 0));
    if (reply.isWebPage()) {
      throw Statuses.webPage(reply);
    }
    host = reply.host();
    hash.getMessageDigest().reset();
    done = 0;
    if (start > 0) {
      relay(start, Okio.buffer(Okio.blackhole()));
    }
  }

  private void relay(long end, BufferedSink sink) throws IOException {
    do {
      step(download.body(), sink, (int) Math.min(STEP, end - done));
      position.accept(done);
    } while (done < end);
  }

  private void step(BufferedSource body, BufferedSink sink, int wanted) throws IOException {
    int got = await(body, wanted);
    body.getBuffer().copyTo(hash, 0, got);
    done += got;
    // The last bytes wait for the verdict: even a target that checks nothing gets no bad blob.
    if (got < wanted
        || (done == blob.size() && !blob.digest().isResultOf(hash.getMessageDigest()))) {
      throw new AgentException(
          ErrorKind.BAD_RESPONSE,
          "what %s sent does not match its digest and size; push the source again, and check any cache in between"
              .formatted(host));
    }
    sink.write(body.getBuffer(), got);
  }

  /** Fills the body's own buffer, which spares two copies. Gives less only at the body's end. */
  private int await(BufferedSource body, int wanted) {
    body.timeout().deadline(source.patience().toNanos(), TimeUnit.NANOSECONDS);
    try {
      return body.request(wanted) ? wanted : (int) body.getBuffer().size();
    } catch (InterruptedIOException e) {
      throw new AgentException(
          ErrorKind.TIMEOUT,
          "the download from %s stalled for %s; check the network, or raise --timeout"
              .formatted(host, Durations.format(source.patience())));
    } catch (IOException e) {
      throw new DownloadBroke(
          "the download from " + host + " broke off; try again, and check any proxy in between");
    }
  }
}
