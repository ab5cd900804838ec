package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Failure;
import io.github.dockerdigest.image.Descriptor;
import io.github.dockerdigest.image.Repository;
import java.time.Duration;
import java.util.Optional;
import java.util.function.LongConsumer;
import okhttp3.HttpUrl;
import okhttp3.Request;
import okhttp3.RequestBody;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gets blobs from one repository into another, with neither memory nor disk to hold them. */
public record BlobTransfer(DirectRepository source, DirectRepository target) {
  private static final Logger LOG = LoggerFactory.getLogger(BlobTransfer.class);
  private static final int ATTEMPTS = 3;
  private static final int CREATED = 201;
  private static final int ACCEPTED = 202;
  private static final Duration PAUSE = Duration.ofMillis(250);

  /** How a blob got there. A mount sends no byte. */
  public enum Way {
    MOUNTED,
    UPLOADED
  }

  /**
   * Mounts the blob where the registry can, and else uploads it.
   *
   * @param position told how much has been sent; it starts again where the upload does
   */
  public Way move(Descriptor blob, LongConsumer position) {
    try {
      Optional<Reply> mount = mount(blob);
      if (mount.filter(reply -> reply.status() == CREATED).isPresent()) {
        return Way.MOUNTED;
      }
      upload(blob, mount.filter(reply -> reply.status() == ACCEPTED), position);
      return Way.UPLOADED;
    } catch (Failure failure) {
      throw failure.within(
          "cannot copy the blob %s from %s to %s"
              .formatted(
                  blob.digest().abbreviated(),
                  source.repository().familiar(),
                  target.repository().familiar()));
    }
  }

  /** It asks with the target's login, which may not be allowed to read the source. */
  private Optional<Reply> mount(Descriptor blob) {
    Repository from = source.repository();
    if (!from.host().equals(target.repository().host())) {
      return Optional.empty();
    }
    Request.Builder request = new Request.Builder().post(RequestBody.EMPTY);
    try {
      HttpUrl url =
          target
              .url("blobs/uploads/")
              .newBuilder()
              .addQueryParameter("mount", blob.digest().toString())
              .addQueryParameter("from", from.path())
              .build();
      return Optional.of(target.alsoReading(from).send(request, url, 0));
    } catch (Failure failure) {
      LOG.debug("no mount: {}", failure.getMessage());
      return Optional.empty();
    }
  }

  private void upload(Descriptor blob, Optional<Reply> opened, LongConsumer position) {
    for (int attempt = 1; ; attempt++) {
      Reply session = opened.isPresent() && attempt == 1 ? opened.get() : open();
      Request.Builder request =
          new Request.Builder()
              .put(new BlobRelay(source, blob, position))
              .tag(Bulk.class, Bulk.upload(target.patience(), blob.size()));
      try {
        Reply reply = target.send(request, destination(session, blob), 0);
        if (attempt == ATTEMPTS || !Retries.PASSING.contains(reply.status())) {
          target.successful(reply);
          return;
        }
      } catch (NetworkFaults.Passing fault) {
        if (attempt == ATTEMPTS) {
          throw fault;
        }
      }
      Deadline.after(target.patience()).sleep(PAUSE.multipliedBy(attempt));
      // Perhaps only the reply was lost.
      if (target.hasBlob(blob)) {
        return;
      }
    }
  }

  private Reply open() {
    return target.successful(
        target.send(new Request.Builder().post(RequestBody.EMPTY), "blobs/uploads/", 0));
  }

  private static HttpUrl destination(Reply session, Descriptor blob) {
    String location = session.header("Location");
    HttpUrl url = location.isEmpty() ? null : session.request().url().resolve(location);
    if (url == null) {
      throw new Failure(
          ErrorKind.BAD_RESPONSE,
          session.host() + " gave no address for the upload; check that it is a registry");
    }
    return url.newBuilder().addQueryParameter("digest", blob.digest().toString()).build();
  }
}
