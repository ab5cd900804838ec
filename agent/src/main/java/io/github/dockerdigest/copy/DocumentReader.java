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
 * Reads manifests and configs through the state directory's cache. That is checked against the
 * digest, so it saves requests and cannot change an answer.
 *
 * @param repositories those that may have a document, in the order in which to ask them
 */
record DocumentReader(ManifestCache cache, List<DirectRepository> repositories) {
  DocumentReader from(DirectRepository repository) {
    return new DocumentReader(cache, List.of(repository));
  }

  DocumentReader preferring(DirectRepository first) {
    return new DocumentReader(
        cache, Stream.concat(Stream.of(first), repositories.stream()).toList());
  }

  ImageTree tree() {
    return new ImageTree(this::manifest, this::config);
  }

  Document document(Digest digest) {
    return new Document(manifest(digest));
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
              byte[] document = fromFirstThatAnswers(fetch);
              cache.put(digest, document);
              return document;
            });
  }

  private byte[] fromFirstThatAnswers(Function<DirectRepository, byte[]> fetch) {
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
