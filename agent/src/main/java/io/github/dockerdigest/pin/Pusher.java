package io.github.dockerdigest.pin;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Subprocess;
import io.github.dockerdigest.base.TempDir;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Pushes the commits that the {@code pin} command has made. It rebases in a temporary worktree, and
 * never force-pushes.
 */
final class Pusher {
  private static final int ATTEMPTS = 5;

  private final Git git;
  private final String remote;
  private final String branch;

  private Pusher(Git git, String remote, String branch) {
    this.git = git;
    this.remote = remote;
    this.branch = branch;
  }

  static Pusher open(Git git) {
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
            remoteRevision(git, remote, branch))
        .isEmpty()) {
      throw cannotPush(
          "that would also publish commits of your own; push those first, or use --commit");
    }
    return new Pusher(git, remote, branch);
  }

  /**
   * Returns the revision that the remote already has. For a new branch, that is all of the remote's
   * branches.
   */
  private static String remoteRevision(Git git, String remote, String branch) {
    String tracking = "refs/remotes/" + remote + "/" + branch;
    return git.succeeds("show-ref", "--verify", "--quiet", tracking)
        ? tracking
        : "--remotes=" + remote;
  }

  /** Also pushes what an earlier run committed and could not push. */
  GitResult push(List<String> notes) {
    int unpushed =
        Integer.parseInt(
            git.run("rev-list", "--count", "HEAD", "--not", remoteRevision(git, remote, branch)));
    if (unpushed == 0) {
      return new GitResult(null, false, notes, null);
    }
    String local = git.run("rev-parse", "HEAD");
    String candidate = local;
    for (int attempt = 1; attempt <= ATTEMPTS; attempt++) {
      Subprocess.Result push =
          git.attempt(
              "push", "--no-follow-tags", "--", remote, candidate + ":refs/heads/" + branch);
      if (push.status() == 0) {
        return updateLocalBranch(local, candidate, true, notes);
      }
      String remoteHead =
          newerRemoteHead(candidate)
              .orElseThrow(
                  () ->
                      Git.error("push", push)
                          .within("the commit is kept, and the next --push retries it"));
      candidate = rebased(local, unpushed, remoteHead);
      if (candidate.equals(remoteHead)) {
        notes.add(remote + " already has these digests");
        return updateLocalBranch(local, remoteHead, false, notes);
      }
    }
    throw cannotPush(
        "others pushed first %d times in a row; the commit is kept, so run again"
            .formatted(ATTEMPTS));
  }

  /** Returns the remote branch's head, if it has commits that {@code candidate} lacks. */
  private Optional<String> newerRemoteHead(String candidate) {
    if (!git.succeeds("fetch", "--no-tags", "--", remote, "refs/heads/" + branch)) {
      return Optional.empty();
    }
    String tip = git.run("rev-parse", "FETCH_HEAD");
    boolean behindOurs = git.succeeds("merge-base", "--is-ancestor", tip, candidate);
    return behindOurs ? Optional.empty() : Optional.of(tip);
  }

  private String rebased(String local, int commits, String onto) {
    try (TempDir temp = TempDir.create()) {
      Path tree = temp.path().resolve("docker-digest");
      try {
        git.run("worktree", "add", "--detach", tree.toString(), local);
        Git worktree = git.in(tree);
        Subprocess.Result rebase =
            worktree.attempt("rebase", "--onto", onto, local + "~" + commits);
        if (rebase.status() == 0) {
          return worktree.run("rev-parse", "HEAD");
        }
        throw worktree.run("ls-files", "--unmerged").isEmpty()
            ? Git.error("rebase", rebase)
            : cannotPush(
                "a newer commit on %s/%s conflicts with the new digests; drop the local commit with `git reset --keep HEAD~%d`, pull, and run again"
                    .formatted(remote, branch, commits));
      } finally {
        git.attempt("worktree", "remove", "--force", tree.toString());
      }
    }
  }

  /**
   * Moves the local branch to {@code tip}. The checkout keeps staged and unstaged changes, or fails
   * without changing anything.
   */
  private GitResult updateLocalBranch(
      String local, String tip, boolean pushed, List<String> notes) {
    if (!tip.equals(local)
        && (!git.run("rev-parse", "HEAD").equals(local)
            || !git.succeeds("checkout", "--quiet", "--no-overwrite-ignore", "-B", branch, tip))) {
      notes.add(
          "your uncommitted changes prevent updating %s from %s; commit or stash them, then `git pull --rebase`"
              .formatted(branch, remote));
    }
    return new GitResult(pushed ? tip : null, pushed, notes, null);
  }

  private static AgentException cannotPush(String why) {
    return new AgentException(ErrorCode.PUSH_NOT_POSSIBLE, "cannot push: " + why);
  }
}
