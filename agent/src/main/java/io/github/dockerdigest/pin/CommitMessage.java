package io.github.dockerdigest.pin;

import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Digest;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Builds the message for {@code pin --commit}, which lists each image's old and new digest, what
 * changed and the files.
 */
final class CommitMessage {
  /** Distinguishes the agent's commits from the user's. */
  static final String TRAILER = "Generated-by: docker-digest pin";

  private static final int LONGEST_SUBJECT = 72;
  private static final int FILES_LISTED = 10;

  private CommitMessage() {}

  static String of(Map<String, List<PinUpdate>> updatesByFile) {
    Map<PinUpdate, Set<String>> files =
        new TreeMap<>(
            Comparator.comparing(
                update -> update.from() + " " + update.newTag() + " " + update.to()));
    updatesByFile.forEach(
        (file, updates) ->
            updates.forEach(
                update -> files.computeIfAbsent(update, key -> new TreeSet<>()).add(file)));
    StringBuilder message = new StringBuilder(subject(files.keySet())).append("\n\n");
    files.forEach(
        (update, names) -> {
          Digest old = update.from().digest();
          message.append(update.tag() + ": " + update.detail() + "\n");
          if (update.to() != null) {
            message.append("  " + (old == null ? "no digest" : old) + " → " + update.to() + "\n");
          }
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

  private static String subject(Set<PinUpdate> updates) {
    List<String> tags = updates.stream().map(PinUpdate::title).distinct().toList();
    String verb =
        updates.stream()
                .allMatch(update -> update.from().digest() == null && update.newTag() == null)
            ? "Pin "
            : "Update ";
    String named = verb + String.join(", ", tags);
    return named.length() <= LONGEST_SUBJECT || tags.size() == 1
        ? named
        : verb + tags.size() + " images";
  }
}
