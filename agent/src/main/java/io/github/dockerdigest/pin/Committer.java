package io.github.dockerdigest.pin;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.base.TempDir;
import io.github.dockerdigest.base.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Commits the {@code pin} command's edits from a temporary git index, so that the user's staged and
 * unstaged changes are not affected.
 */
final class Committer {
  private static final List<String> UNFINISHED =
      List.of(
          "MERGE_HEAD",
          "CHERRY_PICK_HEAD",
          "REVERT_HEAD",
          "rebase-merge",
          "rebase-apply",
          "index.lock");

  private final Git git;
  private final Path gitDirectory;
  private final List<String> earlierEdits;
  private final @Nullable Pusher pusher;

  private Committer(
      Git git, Path gitDirectory, List<String> earlierEdits, @Nullable Pusher pusher) {
    this.earlierEdits = earlierEdits;
    this.git = git;
    this.gitDirectory = gitDirectory;
    this.pusher = pusher;
  }

  /** Checks, before any file is edited, that a commit and a push are possible. */
  static Committer open(List<Path> paths, Environment environment, boolean push) {
    List<Path> real = paths.stream().map(Committer::realPath).toList();
    List<Path> roots = real.stream().map(Committer::rootOf).distinct().toList();
    if (roots.size() > 1) {
      throw cannotCommit("the paths are in several repositories; run once for each");
    }
    Git git = new Git(roots.get(0), environment);
    Path gitDirectory = Path.of(git.run("rev-parse", "--absolute-git-dir"));
    if (UNFINISHED.stream().anyMatch(name -> Files.exists(gitDirectory.resolve(name)))
        || !git.run("ls-files", "--unmerged").isEmpty()) {
      throw cannotCommit(
          "git is in the middle of a merge, a rebase or another command; finish that first");
    }
    if (!git.succeeds("rev-parse", "--verify", "HEAD")) {
      throw cannotCommit("the branch has no commit yet; commit the files first");
    }
    if (!git.succeeds("var", "GIT_COMMITTER_IDENT")) {
      throw cannotCommit(
          "git has no committer identity; set user.name and user.email with `git config`");
    }
    return new Committer(
        git, gitDirectory, withUncommittedDigests(git, real), push ? Pusher.open(git) : null);
  }

  /** Throws if no commit was made. An error after the commit is returned in the result. */
  GitResult commit(List<InputFile> edited, IndexEditor editor) {
    Map<String, InputFile> files = new TreeMap<>();
    edited.forEach(file -> files.put(git.directory().relativize(file.path()).toString(), file));
    List<String> notes = new ArrayList<>();
    earlierEdits.stream()
        .filter(name -> !files.containsKey(name))
        .map(
            name ->
                Text.printable(name)
                    + " has digests that were edited before this run; commit those yourself")
        .forEach(notes::add);
    String commit = null;
    try (TempDir temp = TempDir.create()) {
      Git committed = git.with("GIT_INDEX_FILE", temp.path().resolve("committed"));
      committed.run("read-tree", "HEAD");
      Map<String, List<PinUpdate>> updatesByFile = editor.inIndex(committed, files);
      files.forEach(
          (name, file) -> {
            if (!updatesByFile.containsKey(name)) {
              notes.add(
                  Text.printable(file.name())
                      + " is edited but not committed: the last commit does not have its"
                      + " references");
            }
          });
      files.keySet().retainAll(updatesByFile.keySet());
      if (!updatesByFile.isEmpty()) {
        String staged = stagedEntries(temp, editor, files);
        runCommit(committed, CommitMessage.of(updatesByFile), notes);
        commit = git.run("rev-parse", "HEAD");
        git.runWithInput(staged, "update-index", "-z", "--index-info");
        git.attempt("update-index", "-q", "--refresh");
      }
      return pusher == null ? new GitResult(commit, false, notes, null) : pusher.push(notes);
    } catch (AgentException failure) {
      if (commit == null && !files.isEmpty()) {
        throw failure;
      }
      return new GitResult(commit, false, notes, ErrorInfo.of(failure));
    }
  }

  /**
   * The user's index needs the new digests too, or it would show the old ones as a staged change.
   */
  private String stagedEntries(TempDir temp, IndexEditor editor, Map<String, InputFile> files) {
    Path copy = temp.path().resolve("staged");
    try {
      Files.copy(gitDirectory.resolve("index"), copy);
    } catch (IOException e) {
      throw TempDir.failure(e);
    }
    Git staged = git.with("GIT_INDEX_FILE", copy);
    Set<String> changed = editor.inIndex(staged, files).keySet();
    return staged.list("ls-files", "-z", "--stage").stream()
        .filter(entry -> changed.contains(entry.substring(entry.indexOf('\t') + 1)))
        .map(entry -> entry + "\0")
        .collect(Collectors.joining());
  }

  /** Git can also fail after it has made the commit, for example if a post-commit hook hangs. */
  private static void runCommit(Git committed, String message, List<String> notes) {
    try {
      committed.runWithInput(message, "commit", "--quiet", "--file=-");
    } catch (AgentException failure) {
      if (!committed.run("write-tree").equals(committed.run("rev-parse", "HEAD^{tree}"))) {
        throw failure;
      }
      notes.add("the commit was made, and then " + failure.getMessage());
    }
  }

  /**
   * Finds files that an earlier run edited without {@code --commit}. This run has nothing to change
   * in them.
   */
  private static List<String> withUncommittedDigests(Git git, List<Path> paths) {
    Stream<String> diff =
        Stream.of(
            "diff", "HEAD", "--name-only", "-z", "--no-textconv", "-Gsha256:[0-9a-f]{64}", "--");
    return git.list(
        Stream.concat(diff, paths.stream().map(path -> ":(literal)" + path))
            .toArray(String[]::new));
  }

  private static Path realPath(Path path) {
    try {
      return path.toRealPath();
    } catch (IOException e) {
      throw ScannedFile.failure("read", e).within(Text.printable(path.toString()));
    }
  }

  private static Path rootOf(Path real) {
    return Git.rootOf(real)
        .orElseThrow(
            () ->
                cannotCommit(
                    Text.quoted(real.toString())
                        + " is not in a git repository; leave out --commit and --push"));
  }

  private static AgentException cannotCommit(String why) {
    return new AgentException(ErrorCode.COMMIT_NOT_POSSIBLE, "cannot commit: " + why);
  }
}
