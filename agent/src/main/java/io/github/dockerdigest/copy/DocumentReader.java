package io.github.dockerdigest.copy;

import io.github.dockerdigest.base.Failure;
import io.github.dockerdigest.image.Descriptor;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.registry.DirectRepository;
import io.github.dockerdigest.state.Documents;
import java.util.List;
import java.util.function.Function;

/**
 * Reads manifests and configs through the state directory's cache. That is checked against the
 * digest, so it saves requests and cannot change an answer.
 *
 * @param repositories those that may have a document, in the order in which to ask them
 */
record DocumentReader(Documents cache, List<DirectRepository> repositories) {
  DocumentReader from(DirectRepository repository) {
    return new DocumentReader(cache, List.of(repository));
  }

  Document document(Digest digest) {
    return new Document(manifest(digest));
  }

  byte[] manifest(Digest digest) {
    return cached(digest, repository -> repository.manifest(digest));
  }

  byte[] config(Descriptor config) {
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
      } catch (Failure failure) {
        if (next == repositories.size() - 1) {
          throw failure;
        }
      }
    }
  }
}
