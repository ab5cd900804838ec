package io.github.dockerdigest.pin;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.TestImage;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class TrackPinIT extends PinFixture {
  private final TestImage old = app.push("1.29", app.image("1"));
  private final TestImage minor = app.push("1.30", app.image("2"));
  private final TestImage major = app.push("2.0", app.image("3"));
  private final String name = app.tag("1.29").replace(":1.29", "");

  @Test
  void movesTagsInEveryFormAndCommitsThem() throws IOException {
    app.deleteBlob(app.push("1.31", app.image("broken")).config());
    write("compose.yaml", "services: {a: {image: '%s:${TAG}'}}\n".formatted(name));
    write(".env", "PASSWORD=hunter2\r\nTAG=1.29\r\n");
    write("values.yaml", values("1.29", ""));
    write("Dockerfile", dockerfile("1.29@" + old.digest(), "1.29@" + old.digest()));
    git("init");
    git("config", "user.name", "Tester");
    git("config", "user.email", "tester@example.com");
    git("add", ".");
    git("commit", "--message=Start");

    assertThat(run("--check", "--track=minor").exits(2).output())
        .contains(
            "-TAG=1.29\n+TAG=1.30\n", "+  tag: '1.30'\n", name + ":1.29  new tag 1.30  (2 places)")
        .doesNotContain("hunter2");
    JsonNode env = run("--check", "--track=minor", "--json").exits(2).json().path("images").get(0);
    assertThat(env)
        .isEqualTo(
            Lab.json(
                "{'file':'%s/.env','line':2,'image':'%s:1.29','status':'outdated','old_digest':null,'new_digest':null,'new_tag':'1.30','detail':'new"
                    + " tag 1.30','error':null}",
                folder, name));

    List<String> requests =
        app.agentRequestsDuring(() -> run("--track=minor", "--commit").succeeds());
    assertThat(requests).filteredOn(line -> line.contains("tags/list")).hasSize(1);
    assertThat(git("status", "--short")).isEmpty();
    assertThat(git("log", "-1", "--format=%B"))
        .contains(
            ":1.29: new tag 1.30\n  in .env\n  in values.yaml\n",
            ":1.29: new tag 2.0\n  " + old.digest() + " → " + major.digest());
    assertThat(read(".env")).isEqualTo("PASSWORD=hunter2\r\nTAG=1.30\r\n");
    assertThat(read("values.yaml")).isEqualTo(values("'1.30'", ""));
    assertThat(read("Dockerfile"))
        .isEqualTo(dockerfile("1.30@" + minor.digest(), "2.0@" + major.digest()));
    run("--track=minor", "--check").exits(0);

    run("--track=major", "--exclude-tags=3.*", "--add").succeeds();
    assertThat(read(".env")).endsWith("TAG=2.0@" + major.digest() + "\r\n");
    assertThat(read("values.yaml")).isEqualTo(values("'2.0'", major.digest()));
  }

  @Test
  void aTagWithoutAVersionFailsOnlyUnderAComment() throws IOException {
    app.push(major);
    write("a.yaml", "image: " + pin(old) + "\nb_image: " + name + ":9.0\n");
    run("--track=major").succeeds();
    assertThat(read("a.yaml")).isEqualTo("image: " + pin(major) + "\nb_image: " + name + ":9.0\n");

    String text =
        "a_image: %s:latest # docker-digest: track=minor\nb_image: %<s:1.29 # docker-digest: trak=patch\n"
            .formatted(name);
    write("a.yaml", text);
    assertThat(run("--track=major").exits(1).stderr())
        .contains("a.yaml:1: cannot track", "a.yaml:2: cannot use the docker-digest comment");
    assertThat(read("a.yaml")).isEqualTo(text);
  }

  @Test
  void aTitleAndTheReferencesToItMoveTogether() throws IOException {
    String site =
        "docker_image_digest { '%s': } # docker-digest: track=minor\n"
            + "Docker_image_digest['%<s'] ~> Service['a']\n";
    write("site.pp", site.formatted(name + ":1.29@" + old.digest()));
    run().succeeds();
    assertThat(read("site.pp")).isEqualTo(site.formatted(name + ":1.30@" + minor.digest()));
  }

  private String values(String tag, Object digest) {
    return "image:\n  repository: %s\n  tag: %s\n  digest: \"%s\"\n".formatted(name, tag, digest);
  }

  private String dockerfile(String first, String second) {
    return "FROM %1$s:%2$s\n# docker-digest: track=major\nFROM %1$s:%3$s\n"
        .formatted(name, first, second);
  }
}
