package io.github.dockerdigest.pin;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.image.Digest;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A run's report, for people. */
public final class Summary {
  private Summary() {}

  /** One line for each distinct move, then the totals, then what git did. */
  public static List<String> lines(Pin.Report report) {
    Map<String, Long> moves =
        report.entries().stream()
            .filter(entry -> entry.newDigest() != null && entry.error() == null)
            .collect(Collectors.groupingBy(Summary::move, TreeMap::new, Collectors.counting()));
    List<String> lines = new ArrayList<>();
    moves.forEach(
        (move, places) -> lines.add(move + (places > 1 ? "  (" + places + " places)" : "")));
    lines.add(totals(report));
    String commit = report.git().commit();
    if (commit != null) {
      lines.add((report.git().pushed() ? "pushed " : "committed ") + commit.substring(0, 12));
    }
    return lines;
  }

  /** What was left alone, and why. */
  public static List<String> notes(Pin.Report report) {
    return Stream.concat(
            report.entries().stream()
                .filter(
                    entry ->
                        entry.status() == Entry.State.SKIPPED || entry.status() == Entry.State.HELD)
                .map(
                    entry ->
                        entry.place()
                            + ": "
                            + entry.status()
                            + (entry.image() == null ? "" : " " + name(entry))
                            + ": "
                            + entry.detail()),
            report.git().notes().stream())
        .toList();
  }

  /** Each failure once, at its first place. */
  public static List<ErrorInfo> problems(Pin.Report report) {
    Map<List<?>, List<Entry>> alike =
        report.entries().stream()
            .filter(entry -> entry.error() != null)
            .collect(
                Collectors.groupingBy(
                    entry ->
                        List.of(
                            requireNonNull(entry.error()),
                            requireNonNullElse(entry.image(), entry.file())),
                    LinkedHashMap::new,
                    Collectors.toList()));
    List<ErrorInfo> problems = new ArrayList<>();
    for (List<Entry> entries : alike.values()) {
      ErrorInfo error = requireNonNull(entries.get(0).error());
      String others = entries.size() > 1 ? " and " + (entries.size() - 1) + " more" : "";
      problems.add(
          ErrorInfo.of(
              error.code(),
              ImageText.withoutLogCommands(
                  entries.get(0).place() + others + ": " + error.message())));
    }
    Optional.ofNullable(report.git().error()).ifPresent(problems::add);
    return problems;
  }

  private static String move(Entry entry) {
    Digest old = entry.oldDigest();
    return name(entry)
        + "  "
        + (old == null ? "" : old.abbreviated() + " → ")
        + requireNonNull(entry.newDigest()).abbreviated()
        + "  "
        + entry.detail();
  }

  private static String name(Entry entry) {
    return requireNonNull(entry.image()).replaceFirst("^docker\\.io/(?:library/)?", "");
  }

  private static String totals(Pin.Report report) {
    String files = report.files() + (report.files() == 1 ? " file" : " files");
    if (report.entries().isEmpty()) {
      return "no pins in " + files + "; --add pins bare tags";
    }
    Map<Entry.State, Long> counts =
        report.entries().stream()
            .collect(Collectors.groupingBy(Entry::status, TreeMap::new, Collectors.counting()));
    return counts.entrySet().stream()
        .map(count -> count.getValue() + " " + count.getKey())
        .collect(Collectors.joining(", ", "", " in " + files));
  }
}
