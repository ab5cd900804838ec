package io.github.dockerdigest.pin;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.Child;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestIndex;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class GitPinIT extends PinFixture {
  private final Path origin = Lab.directory("origin");
  private final Path colleague = Lab.directory("colleague");
  private final TestImage old = app.push(app.image("1"));
  private final TestImage now = app.push(app.image("2"));

  @BeforeEach
  void cloneTwice() {
    git(origin, "init", "--bare", "--initial-branch=main");
    cloneInto(folder);
    write("web.yaml", web(old, "a", "b"));
    write("notes.txt", "one\n");
    git("add", ".");
    git("commit", "--message=Start");
    git("push", "origin", "HEAD:main");
    cloneInto(colleague);
  }

  @Test
  void commitsItsOwnEditsAndLeavesTheUsersStagedAndUnstaged() throws IOException {
    write("web.yaml", web(old, "staged", "b"));
    write("notes.txt", "staged\n");
    git("add", ".");
    write("web.yaml", web(old, "staged", "unstaged"));
    write("new.yaml", "image: " + pin(old));

    Ran ran = run("--commit", "--json").succeeds();

    assertThat(git("show", "HEAD:web.yaml")).isEqualTo(web(now, "a", "b"));
    assertThat(git("show", ":web.yaml")).isEqualTo(web(now, "staged", "b"));
    assertThat(read("web.yaml")).isEqualTo(web(now, "staged", "unstaged"));
    assertThat(git("status", "--short")).isEqualTo("M  notes.txt\nMM web.yaml\n?? new.yaml\n");
    assertThat(ran.stderr()).contains("new.yaml is edited but not committed");
    assertThat(git("log", "-1", "--format=%H %an%n%B"))
        .startsWith(ran.json().path("commit").asText() + " Tester\nUpdate " + app.latest())
        .contains("new content: 1 → 2", old.digest() + " → " + now.digest(), "in web.yaml");
  }

  @Test
  void imageLabelsCannotInjectCiOrTrackerKeywords() {
    app.push(
        TestIndex.of(
            app.image("2 [skip ci] Fixes #1"), app.image("2").on("linux/[ci skip] Closes #2")));

    Ran ran = run("--commit").succeeds();

    assertThat(ran.output() + git("log", "-1", "--format=%B"))
        .contains("new content", "added (?)")
        .doesNotContain("skip", "#");
  }

  @Test
  void keepsTheLineEndsThatGitConverts() throws IOException {
    write(".gitattributes", "*.yaml text eol=crlf\n");
    write("web.yaml", web(old, "a", "b").replace("\n", "\r\n"));
    git("add", ".");
    git("commit", "--message=Convert");

    run("--commit").succeeds();

    assertThat(git("show", "HEAD:web.yaml")).isEqualTo(web(now, "a", "b"));
    assertThat(read("web.yaml")).isEqualTo(web(now, "a", "b").replace("\n", "\r\n"));
    assertThat(git("status", "--short")).isEmpty();
  }

  @Test
  void revertsItsEditsIfAHookRejectsTheCommit() throws IOException {
    hook(folder.resolve(".git/hooks/pre-commit"), "echo not today >&2; exit 1");

    assertThat(run("--commit").exits(1).stderr()).contains("not today", "reverted");

    assertThat(git("status", "--short")).isEmpty();
  }

  @Test
  void keepsItsEditsIfGitDiesAfterCommitting() throws IOException {
    hook(folder.resolve(".git/hooks/post-commit"), "kill $PPID");

    assertThat(run("--commit").succeeds().stderr()).contains("the commit was made");

    assertThat(git("show", "HEAD:web.yaml")).isEqualTo(web(now, "a", "b"));
    assertThat(git("status", "--short")).isEmpty();
  }

  @Test
  void warnsAboutUncommittedEditsOfAnEarlierRun() {
    run().succeeds();

    assertThat(run("--commit").succeeds().stderr()).contains("web.yaml", "commit those yourself");
  }

  @Test
  void givesUpAfterFiveLostRacesAndForcesNothing() throws IOException {
    String theirGit = "env -i PATH=\"$PATH\" git -C " + colleague;
    hook(
        folder.resolve(".git/hooks/pre-push"),
        theirGit + " commit --quiet --allow-empty --message=Theirs; " + theirGit + " push --quiet");

    run("--push").exits(1);

    assertThat(git(origin, "log", "--format=%s")).isEqualTo("Theirs\n".repeat(5) + "Start\n");
    assertThat(git("show", "HEAD:web.yaml")).isEqualTo(web(now, "a", "b"));
  }

  @Test
  void rebasesAfterALostRaceAndKeepsTheUsersChanges() throws IOException {
    colleagueCommits("theirs.txt", "theirs\n");
    hook(
        folder.resolve(".git/hooks/pre-push"),
        "rm \"$0\"; env -i PATH=\"$PATH\" git -C " + colleague + " push --quiet");
    write("notes.txt", "staged\n");
    git("add", ".");
    write("web.yaml", web(old, "a", "unstaged"));

    Ran ran = run("--push", "--json").succeeds();

    assertThat(git(origin, "log", "--format=%s"))
        .isEqualTo("Update " + app.latest() + "\nTheirs\nStart\n");
    assertThat(git(origin, "show", "main:web.yaml")).isEqualTo(web(now, "a", "b"));
    assertThat(git("rev-parse", "HEAD"))
        .isEqualTo(git(origin, "rev-parse", "main"))
        .startsWith(ran.json().path("commit").asText());
    assertThat(git("status", "--short")).isEqualTo("M  notes.txt\n M web.yaml\n");
    assertThat(git("worktree", "list")).hasLineCount(1);
  }

  @Test
  void pushesEvenIfUncommittedChangesPreventUpdatingTheLocalBranch() throws IOException {
    colleagueCommits("notes.txt", "theirs\n");
    git(colleague, "push");
    write("notes.txt", "mine\n");

    assertThat(run("--push").succeeds().stderr()).contains("git pull --rebase");

    assertThat(git(origin, "show", "main:web.yaml")).isEqualTo(web(now, "a", "b"));
    assertThat(read("notes.txt")).isEqualTo("mine\n");
  }

  @Test
  void pushesNothingIfTheRemoteAlreadyHasTheSameEdit() {
    colleagueCommits("web.yaml", web(now, "a", "b"));
    git(colleague, "push");

    assertThat(run("--push", "--json").succeeds().json().path("pushed").asBoolean()).isFalse();

    assertThat(git("rev-parse", "HEAD")).isEqualTo(git(colleague, "rev-parse", "HEAD"));
  }

  @Test
  void aConflictLeavesTheRemoteAloneAndNoRebaseOpen() {
    colleagueCommits("web.yaml", "image: other:1\n");
    git(colleague, "push");

    assertThat(run("--push").exits(1).stderr()).contains("conflicts with the new digests");

    assertThat(git(origin, "rev-parse", "main")).isEqualTo(git(colleague, "rev-parse", "HEAD"));
    assertThat(git("status", "--short", "--branch"))
        .isEqualTo("## main...origin/main [ahead 1, behind 1]\n");
  }

  @Test
  void theNextRunRetriesARejectedPush() throws IOException {
    Path hook = hook(origin.resolve("hooks/pre-receive"), "echo frozen; exit 1");
    assertThat(run("--push").exits(1).stderr()).contains("frozen");
    Files.delete(hook);

    run("--push", "--detailed-exitcodes").exits(2);

    assertThat(git(origin, "show", "main:web.yaml")).isEqualTo(web(now, "a", "b"));
    run("--push", "--detailed-exitcodes").exits(0);
  }

  @Test
  void neitherPublishesTheUsersCommitsNorConcludesTheirMerge() throws IOException {
    git("commit", "--allow-empty", "--message=Unfinished");
    assertThat(run("--push").exits(1).stderr()).contains("commits of your own");
    git("push", "origin", "HEAD:refs/heads/feature");
    assertThat(run("--push").exits(1).stderr()).contains("commits of your own");

    colleagueCommits("theirs.txt", "theirs\n");
    git("pull", "--no-rebase", "--no-commit", colleague.toString());
    assertThat(run("--commit").exits(1).stderr()).contains("middle of a merge");

    assertThat(read("web.yaml")).isEqualTo(web(old, "a", "b"));
  }

  @Test
  void theManualsRecipePushesFromAShallowCloneThatHasFallenBehind() throws IOException {
    git("commit", "--allow-empty", "--message=Second");
    git("push");
    String[] recipe =
        Files.readString(Lab.file("docs/pin.md"))
            .replaceFirst("(?s).*## In scheduled CI.*?```sh\n(.*?) \\.\n```.*", "$1")
            .split("docker-digest (?=pin )");
    Path job = Lab.directory("job");
    new Child(
            List.of("env", "--chdir=" + job, "sh", "-ec", recipe[0]),
            Map.of("REPOSITORY_URL", "file://" + origin))
        .finish()
        .succeeds();
    git("commit", "--allow-empty", "--message=Meanwhile");
    git("push");
    String[] command = (recipe[1] + " " + job.resolve("site")).split(" ");

    agent.run(command).succeeds();
    agent.run(command).succeeds();

    assertThat(git(origin, "log", "--format=%an: %s").lines())
        .containsExactly(
            "docker-digest: Update " + app.latest(),
            "Tester: Meanwhile",
            "Tester: Second",
            "Tester: Start");
  }

  private String web(TestImage image, String above, String below) {
    return "above: %s\nimage: %s\nbelow: %s\n".formatted(above, pin(image), below);
  }

  private void cloneInto(Path clone) {
    git(
        clone,
        "clone",
        "--config=user.name=Tester",
        "--config=user.email=tester@example.com",
        origin.toString(),
        ".");
  }

  private void colleagueCommits(String name, String text) {
    Lab.write(colleague.resolve(name), text);
    git(colleague, "add", ".");
    git(colleague, "commit", "--message=Theirs");
  }

  private static Path hook(Path file, String script) throws IOException {
    Lab.write(file, "#!/bin/sh\n" + script + "\n");
    return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
  }
}
