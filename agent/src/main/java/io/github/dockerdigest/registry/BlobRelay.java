package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.Durations;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Failure;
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

/** The body of an upload: a blob, read from its source and verified as it passes. */
final class BlobRelay extends RequestBody {
  private static final MediaType OCTETS = MediaType.get("application/octet-stream");

  /**
   * A transfer has stalled when less than this moves within the time-out. More would outgrow Okio's
   * pool of buffers, and make garbage.
   */
  private static final int STEP = 32 << 10;

  private final DirectRepository source;
  private final Descriptor blob;
  private final LongConsumer position;

  BlobRelay(DirectRepository source, Descriptor blob, LongConsumer position) {
    this.source = source;
    this.blob = blob;
    this.position = position;
  }

  @Override
  public MediaType contentType() {
    return OCTETS;
  }

  @Override
  public long contentLength() {
    return blob.size();
  }

  /** An upload that has taken some bytes cannot take them again. */
  @Override
  public boolean isOneShot() {
    return true;
  }

  /** Only the target's faults are {@code IOException}s, so that each side is blamed for its own. */
  @Override
  public void writeTo(BufferedSink sink) throws IOException {
    try (Bulk download = Bulk.download(source.patience())) {
      Request.Builder request =
          new Request.Builder().header("Accept-Encoding", "identity").tag(Bulk.class, download);
      Reply reply = source.successful(source.send(request, "blobs/" + blob.digest(), 0));
      if (reply.isWebPage()) {
        throw Statuses.webPage(reply);
      }
      relay(download.body(), sink, reply.host());
    }
  }

  private void relay(BufferedSource body, BufferedSink sink, String host) throws IOException {
    DigestOutputStream hash =
        new DigestOutputStream(OutputStream.nullOutputStream(), blob.digest().newHash());
    long done = 0;
    do {
      done += step(body, hash, sink, blob.size() - done, host);
      position.accept(done);
    } while (done < blob.size());
  }

  /** Passes on the next of the bytes that are left, and says how many. */
  private int step(
      BufferedSource body, DigestOutputStream hash, BufferedSink sink, long left, String host)
      throws IOException {
    int wanted = (int) Math.min(STEP, left);
    int got = await(body, wanted, host);
    body.getBuffer().copyTo(hash, 0, got);
    // The last bytes wait for the verdict: even a target that checks nothing gets no bad blob.
    if (got < wanted || (got == left && !blob.digest().isResultOf(hash.getMessageDigest()))) {
      throw new Failure(
          ErrorKind.BAD_RESPONSE,
          "what %s sent does not match its digest and size; push the source again, and check any cache in between"
              .formatted(host));
    }
    sink.write(body.getBuffer(), got);
    return got;
  }

  /** Fills the body's own buffer, which spares two copies. Gives less only at the body's end. */
  private int await(BufferedSource body, int wanted, String host) {
    body.timeout().deadline(source.patience().toNanos(), TimeUnit.NANOSECONDS);
    try {
      return body.request(wanted) ? wanted : (int) body.getBuffer().size();
    } catch (InterruptedIOException e) {
      throw new Failure(
          ErrorKind.TIMEOUT,
          "the download from %s stalled for %s; check the network, or raise --timeout"
              .formatted(host, Durations.format(source.patience())));
    } catch (IOException e) {
      throw new NetworkFaults.Passing(
          ErrorKind.UNREACHABLE,
          "the download from " + host + " broke off; try again, and check any proxy in between");
    }
  }
}
