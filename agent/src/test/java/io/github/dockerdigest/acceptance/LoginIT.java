package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.ApiSession;
import io.github.dockerdigest.lab.LabRegistry;
import io.github.dockerdigest.lab.LabTest;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.Ran;
import java.io.IOException;
import java.util.Base64;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One login serves the check and the engine's pull. */
class LoginIT extends LabTest {
  private static final String PASSWORD = "pa:ss wörd>>>???";

  private String host;
  private String image;

  @BeforeEach
  void pushToAPrivateRegistry() {
    app.push(app.image("1"));
    host =
        closeLater(LabRegistry.shared().alsoServedWith(LabRegistry.basicAuth("ci", PASSWORD)))
            .host();
    image = host + "/" + app.path();
  }

  @OnBothStores
  void dockersOwnLoginIsUsedAndNeverLogged() {
    agent.login(host, "ci", PASSWORD);

    Ran ran = agent.debug("sync", image).succeeds();

    assertThat(engine.versionOf(image)).isEqualTo("1");
    String encoded = Base64.getEncoder().encodeToString(("ci:" + PASSWORD).getBytes(UTF_8));
    assertThat(ran.stderr()).contains("/manifests/latest");
    assertThat(ran.output())
        .doesNotContain("pa:ss", encoded)
        .doesNotContainIgnoringCase("X-Registry-Auth");
  }

  @Test
  void aMissingOrWrongLoginNamesTheRemedy() {
    assertThatImage(agent.json("sync", image).exits(1)).failedWith("unauthorized", "docker login");

    agent.login(host, "ci", "mistyped");
    Ran ran = agent.debug("sync", image).exits(1);

    assertThatImage(ran).failedWith("unauthorized", "docker login");
    assertThat(ran.output()).doesNotContain("mistyped");
  }

  @Test
  void aResourcesPasswordIsUsedAndNeverStoredOrLogged() throws IOException {
    ApiSession api = agent.env("DOCKER_DIGEST_DEBUG", "true").api();

    api.apply("{'image':'%s','username':'ci','password':'%s'}", image, PASSWORD).is("change");

    assertThat(engine.versionOf(image)).isEqualTo("1");
    assertThat(agent.storedState().toString()).contains(image).doesNotContain("pa:ss");
    assertThat(agent.apiLog()).contains("/manifests/latest").doesNotContain("pa:ss");
  }

  @Test
  void aLoginMadeDuringAPuppetRunCounts() {
    ApiSession api = agent.api();
    api.ask("{'op':'prefetch','resources':[{'image':'%s'}]}", image);

    agent.login(host, "ci", PASSWORD);

    api.plan("{'image':'%s'}", image).is("change");
  }
}
