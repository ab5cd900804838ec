package io.github.dockerdigest.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.state.LastCatalog.Source;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LastCatalogTest {
  @ParameterizedTest
  @CsvSource({
    // last catalog, this one, whether it names images, whether it counts
    "user, /site.pp, agent,         , false, true",
    "agent,        , user,  /site.pp, true,  false",
    "user, /site.pp, user,  /site.pp, false, true",
    "user, /site.pp, user,  /next.pp, true,  true",
    "user, /site.pp, user,  /once.pp, false, false",
    "user, /site.pp, user,  code:a,   true,  false",
    "user, code:a,   user,  code:a,   false, true",
    "user, code:a,   user,  code:b,   false, false",
    "user,         , user,  /site.pp, false, true",
    "user,         , user,  code:a,   false, false"
  })
  void onlyTheHostsOwnCatalogReplacesTheLast(
      String lastMode,
      String lastManifest,
      String mode,
      String manifest,
      boolean namesImages,
      boolean counts) {
    assertThat(new Source(mode, manifest).replaces(new Source(lastMode, lastManifest), namesImages))
        .isEqualTo(counts);
  }
}
