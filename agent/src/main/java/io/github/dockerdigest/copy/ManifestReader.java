package io.github.dockerdigest.copy;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.image.Descriptor;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageTree;
import io.github.dockerdigest.registry.DirectRepository;
import io.github.dockerdigest.state.ManifestCache;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Reads manifests and configs through the cache in the state directory. Cached data is verified by
 * digest, so it only saves requests.
 *
 * @param repositories the repositories to try, in order
 */
record ManifestReader(ManifestCache cache, List<DirectRepository> repositories) {
  ManifestReader from(DirectRepository repository) {
    return new ManifestReader(cache, List.of(repository));
  }

  ManifestReader preferring(DirectRepository first) {
    return new ManifestReader(
        cache, Stream.concat(Stream.of(first), repositories.stream()).toList());
  }

  ImageTree tree() {
    return new ImageTree(this::manifest, this::config);
  }

  RawManifest read(Digest digest) {
    return new RawManifest(manifest(digest));
  }

  private byte[] manifest(Digest digest) {
    return cached(digest, repository -> repository.manifest(digest));
  }

  private byte[] config(Descriptor config) {
    return cached(config.digest(), repository -> repository.config(config));
  }

  private byte[] cached(Digest digest, Function<DirectRepository, byte[]> fetch) {
    return cache
        .get(digest)
        .orElseGet(
            () -> {
              byte[] bytes = fetchFromAny(fetch);
              cache.put(digest, bytes);
              return bytes;
            });
  }

  private byte[] fetchFromAny(Function<DirectRepository, byte[]> fetch) {
    for (int next = 0; ; next++) {
      try {
        return fetch.apply(repositories.get(next));
      } catch (AgentException failure) {
        if (next == repositories.size() - 1) {
          throw failure;
        }
      }
    }
  }
}
