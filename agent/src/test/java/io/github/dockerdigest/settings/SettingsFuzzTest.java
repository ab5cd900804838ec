package io.github.dockerdigest.settings;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.fuzz.FuzzTest;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import okhttp3.HttpUrl;

class SettingsFuzzTest extends FuzzTest {
  private static final Path FILE = scratchFile();

  @Override
  protected List<byte[]> examples() {
    return texts(
        "min-age: 2h\nwindow: Mon-Fri 02:00-04:00 UTC\nimages:\n  - &a nginx:1.27\n  - *a\n",
        "registry-mirror: ['https://m.example:5000/a', 'http://[::1]', none]\n"
            + "allow_insecure_registry: [10.0.0.0/8, 'a:1']\n",
        "---\n"
            + "state-dir: /var/a # b\n"
            + "keep: 2\n"
            + "debug: yes\n"
            + "platform: \"linux/arm\\x36\\u0034\"\n"
            + "action: !!str pull\n",
        "listen: '[::1]:9464'\n"
            + "notify-url: https://a.example/b?c\n"
            + "unit-prefix: >-\n"
            + "  a-\n"
            + "log-format: json\n");
  }

  @Override
  protected boolean check(byte[] input) throws IOException {
    Files.write(FILE, input);
    return checkIfPresent(
        accepted(SettingsFuzzTest::load),
        settings -> {
          for (Setting<?> setting : Setting.ALL) {
            assertThat(settings.all(setting))
                .hasSizeLessThanOrEqualTo(setting.form() == Setting.Form.LIST ? input.length : 1);
          }
          for (String mirror : settings.all(Setting.REGISTRY_MIRROR)) {
            if (!mirror.equals("none")) {
              assertThat(HttpUrl.get(URI.create(mirror))).as("the URL of %s", mirror).isNotNull();
            }
          }
          assertThat(settings.stateDirectory()).isAbsolute();
        });
  }

  private static Settings load() {
    try {
      return Settings.load(Map.of(), FILE, new Environment(Map.of("HOME", "/home/a")));
    } catch (AgentException refusal) {
      assertThat(refusal).hasMessageContaining(FILE.toString());
      throw refusal;
    }
  }
}
