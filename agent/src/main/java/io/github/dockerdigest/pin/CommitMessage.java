package io.github.dockerdigest.pin;

import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Digest;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Lists old → new, what changed and where. */
final class CommitMessage {
  /** Tells the agent's commits from the user's. */
  static final String TRAILER = "Generated-by: docker-digest pin";

  private static final int LONGEST_SUBJECT = 72;
  private static final int FILES_LISTED = 10;

  private CommitMessage() {}

  static String of(Map<String, List<Move>> movesByFile) {
    Map<Move, Set<String>> files =
        new TreeMap<>(Comparator.comparing(move -> move.from().toString()));
    movesByFile.forEach(
        (file, moves) ->
            moves.forEach(move -> files.computeIfAbsent(move, key -> new TreeSet<>()).add(file)));
    StringBuilder message = new StringBuilder(subject(files.keySet())).append("\n\n");
    files.forEach(
        (move, names) -> {
          Digest old = move.from().digest();
          message.append(move.tag() + ": " + move.detail() + "\n");
          message.append("  " + (old == null ? "no digest" : old) + " → " + move.to() + "\n");
          names.stream()
              .limit(FILES_LISTED)
              .forEach(name -> message.append("  in " + Text.printable(name) + "\n"));
          if (names.size() > FILES_LISTED) {
            message.append("  and in " + (names.size() - FILES_LISTED) + " more\n");
          }
          message.append('\n');
        });
    return message.append(TRAILER).append('\n').toString();
  }

  private static String subject(Set<Move> moves) {
    List<String> tags = moves.stream().map(Move::tag).distinct().toList();
    String verb =
        moves.stream().allMatch(move -> move.from().digest() == null) ? "Pin " : "Update ";
    String named = verb + String.join(", ", tags);
    return named.length() <= LONGEST_SUBJECT || tags.size() == 1
        ? named
        : verb + tags.size() + " images";
  }
}
