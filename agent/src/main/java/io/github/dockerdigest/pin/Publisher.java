package io.github.dockerdigest.pin;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Subprocess;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Pushes the agent's commits. It rebases in a work tree of its own, and never forces. */
final class Publisher {
  private static final int ATTEMPTS = 5;

  private final Git git;
  private final String remote;
  private final String branch;

  private Publisher(Git git, String remote, String branch) {
    this.git = git;
    this.remote = remote;
    this.branch = branch;
  }

  static Publisher open(Git git) {
    String branch = git.run("branch", "--show-current");
    if (branch.isEmpty()) {
      throw cannotPush("HEAD is detached; choose a branch with `git switch`");
    }
    String configured =
        git.run("for-each-ref", "--format=%(push:remotename)", "refs/heads/" + branch);
    String remote = configured.isEmpty() || configured.equals(".") ? "origin" : configured;
    if (git.run("remote").lines().noneMatch(remote::equals)) {
      throw cannotPush("the branch has no remote; push it once with `git push --set-upstream`");
    }
    if (!git.run(
            "rev-list",
            "--invert-grep",
            "--grep=^" + CommitMessage.TRAILER,
            "HEAD",
            "--not",
            published(git, remote, branch))
        .isEmpty()) {
      throw cannotPush(
          "that would also publish commits of your own; push those first, or use --commit");
    }
    return new Publisher(git, remote, branch);
  }

  /** What the branch has on the remote. A new branch may start from any other there. */
  private static String published(Git git, String remote, String branch) {
    String tracking = "refs/remotes/" + remote + "/" + branch;
    return git.attempt("show-ref", "--verify", "--quiet", tracking).status() == 0
        ? tracking
        : "--remotes=" + remote;
  }

  /** Also pushes what an earlier run committed and could not push. */
  Recorded push(List<String> notes) {
    int unpushed =
        Integer.parseInt(
            git.run("rev-list", "--count", "HEAD", "--not", published(git, remote, branch)));
    if (unpushed == 0) {
      return new Recorded(null, false, notes, null);
    }
    String local = git.run("rev-parse", "HEAD");
    String offered = local;
    for (int attempt = 1; attempt <= ATTEMPTS; attempt++) {
      Subprocess.Result push =
          git.attempt("push", "--no-follow-tags", "--", remote, offered + ":refs/heads/" + branch);
      if (push.status() == 0) {
        return arrived(local, offered, true, notes);
      }
      String theirs =
          winnerAgainst(offered)
              .orElseThrow(
                  () ->
                      Git.refusal("push", push)
                          .within("the commit is kept, and the next --push offers it again"));
      offered = rebased(local, unpushed, theirs);
      if (offered.equals(theirs)) {
        notes.add(remote + " already has these digests");
        return arrived(local, theirs, false, notes);
      }
    }
    throw cannotPush(
        "others pushed first %d times in a row; the commit is kept, so run again"
            .formatted(ATTEMPTS));
  }

  /** The remote's tip, where the push failed because that has moved on. */
  private Optional<String> winnerAgainst(String offered) {
    if (git.attempt("fetch", "--no-tags", "--", remote, "refs/heads/" + branch).status() != 0) {
      return Optional.empty();
    }
    String tip = git.run("rev-parse", "FETCH_HEAD");
    boolean behindOurs = git.attempt("merge-base", "--is-ancestor", tip, offered).status() == 0;
    return behindOurs ? Optional.empty() : Optional.of(tip);
  }

  private String rebased(String local, int commits, String onto) {
    try (Scratch scratch = Scratch.create()) {
      Path tree = scratch.path().resolve("docker-digest");
      try {
        git.run("worktree", "add", "--detach", tree.toString(), local);
        Git aside = git.in(tree);
        Subprocess.Result rebase = aside.attempt("rebase", "--onto", onto, local + "~" + commits);
        if (rebase.status() == 0) {
          return aside.run("rev-parse", "HEAD");
        }
        throw aside.run("ls-files", "--unmerged").isEmpty()
            ? Git.refusal("rebase", rebase)
            : cannotPush(
                "a newer commit on %s/%s conflicts with ours; drop ours with `git reset --keep HEAD~%d`, pull, and run again"
                    .formatted(remote, branch, commits));
      } finally {
        git.attempt("worktree", "remove", "--force", tree.toString());
      }
    }
  }

  /** A checkout carries staged and unstaged changes along, or refuses and touches nothing. */
  private Recorded arrived(String local, String tip, boolean pushed, List<String> notes) {
    if (!tip.equals(local)
        && (!git.run("rev-parse", "HEAD").equals(local)
            || git.attempt("checkout", "--quiet", "--no-overwrite-ignore", "-B", branch, tip)
                    .status()
                != 0)) {
      notes.add(
          "your own changes keep %s from moving to what %s has now; commit or stash them, then `git pull --rebase`"
              .formatted(branch, remote));
    }
    return new Recorded(pushed ? tip : null, pushed, notes, null);
  }

  private static AgentException cannotPush(String why) {
    return new AgentException(ErrorKind.CONFIG, "cannot push: " + why);
  }
}
