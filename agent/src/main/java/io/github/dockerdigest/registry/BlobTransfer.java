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

/** Streams blobs from one repository to another, without storing them in memory or on disk. */
public final class BlobTransfer {
  private static final Logger LOG = LoggerFactory.getLogger(BlobTransfer.class);
  private static final int CREATED = 201;
  private static final int ACCEPTED = 202;

  /** How a blob reached the target. A mount transfers no data. */
  public enum Method {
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
   * Mounts the blob if the registry can, and otherwise uploads it.
   *
   * @param position receives the number of bytes sent; it restarts from 0 if the upload does
   */
  public Method transfer(Descriptor blob, LongConsumer position) {
    try {
      Optional<Response> mount = mount(blob);
      if (mount.filter(response -> response.status() == CREATED).isPresent()) {
        return Method.MOUNTED;
      }
      uploader.upload(blob, mount.filter(response -> response.status() == ACCEPTED), position);
      return Method.UPLOADED;
    } catch (AgentException failure) {
      throw failure.within(
          "cannot copy the blob %s from %s to %s"
              .formatted(
                  blob.digest().abbreviated(),
                  source.repository().familiar(),
                  target.repository().familiar()));
    }
  }

  /**
   * Uses the target's credentials, which may not be allowed to read the source. See
   * https://github.com/opencontainers/distribution-spec/blob/main/spec.md#mounting-a-blob-from-another-repository
   */
  private Optional<Response> mount(Descriptor blob) {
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
      LOG.debug("cannot mount the blob: {}", failure.getMessage());
      return Optional.empty();
    }
  }
}
