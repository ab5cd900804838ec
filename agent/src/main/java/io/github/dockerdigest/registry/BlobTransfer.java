package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.image.Descriptor;
import io.github.dockerdigest.image.Repository;
import java.util.Optional;
import java.util.function.LongConsumer;
import okhttp3.HttpUrl;
import okhttp3.Request;
import okhttp3.RequestBody;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gets blobs from one repository into another, with neither memory nor disk to hold them. */
public final class BlobTransfer {
  private static final Logger LOG = LoggerFactory.getLogger(BlobTransfer.class);
  private static final int CREATED = 201;
  private static final int ACCEPTED = 202;

  /** How a blob got there. A mount sends no byte. */
  public enum Way {
    MOUNTED,
    UPLOADED
  }

  private final DirectRepository source;
  private final DirectRepository target;
  private final BlobUploader uploader;

  public BlobTransfer(DirectRepository source, DirectRepository target) {
    this.source = source;
    this.target = target;
    this.uploader = new BlobUploader(source, target);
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
      uploader.upload(blob, mount.filter(reply -> reply.status() == ACCEPTED), position);
      return Way.UPLOADED;
    } catch (AgentException failure) {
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
    } catch (AgentException failure) {
      LOG.debug("no mount: {}", failure.getMessage());
      return Optional.empty();
    }
  }
}
