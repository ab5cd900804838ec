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

/** Formats the {@code pin} command's report as text. */
public final class Summary {
  private Summary() {}

  /** One line for each distinct update, then the totals, then the commit. */
  public static List<String> lines(Pin.Report report) {
    Map<String, Long> updates =
        report.entries().stream()
            .filter(entry -> entry.changes() && entry.error() == null)
            .collect(Collectors.groupingBy(Summary::update, TreeMap::new, Collectors.counting()));
    List<String> lines = new ArrayList<>();
    updates.forEach(
        (update, places) -> lines.add(update + (places > 1 ? "  (" + places + " places)" : "")));
    lines.add(totals(report));
    String commit = report.git().commit();
    if (commit != null) {
      lines.add((report.git().pushed() ? "pushed " : "committed ") + commit.substring(0, 12));
    }
    return lines;
  }

  /** The skipped and held references, each with its reason. */
  public static List<String> notes(Pin.Report report) {
    return Stream.concat(
            report.entries().stream()
                .filter(
                    entry ->
                        entry.status() == PinResult.State.SKIPPED
                            || entry.status() == PinResult.State.HELD)
                .map(
                    entry ->
                        entry.location()
                            + ": "
                            + entry.status()
                            + (entry.image() == null ? "" : " " + name(entry))
                            + ": "
                            + entry.detail()),
            report.git().notes().stream())
        .toList();
  }

  /** Each distinct error once, with its first location. */
  public static List<ErrorInfo> errors(Pin.Report report) {
    Map<List<?>, List<PinResult>> byErrorAndImage =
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
    List<ErrorInfo> errors = new ArrayList<>();
    for (List<PinResult> entries : byErrorAndImage.values()) {
      ErrorInfo error = requireNonNull(entries.get(0).error());
      String others = entries.size() > 1 ? " and " + (entries.size() - 1) + " more" : "";
      errors.add(
          ErrorInfo.of(
              error.code(),
              UntrustedText.withoutLogCommands(
                  entries.get(0).location() + others + ": " + error.message())));
    }
    Optional.ofNullable(report.git().error()).ifPresent(errors::add);
    return errors;
  }

  private static String update(PinResult entry) {
    Digest old = entry.oldDigest();
    Digest now = entry.newDigest();
    String digests =
        now == null
            ? ""
            : (old == null ? "" : old.abbreviated() + " → ") + now.abbreviated() + "  ";
    return name(entry) + "  " + digests + entry.detail();
  }

  private static String name(PinResult entry) {
    return requireNonNull(entry.image()).replaceFirst("^docker\\.io/(?:library/)?", "");
  }

  private static String totals(Pin.Report report) {
    String files = report.files() + (report.files() == 1 ? " file" : " files");
    if (report.entries().isEmpty()) {
      return "no pins in " + files + "; --add pins bare tags";
    }
    Map<PinResult.State, Long> counts =
        report.entries().stream()
            .collect(Collectors.groupingBy(PinResult::status, TreeMap::new, Collectors.counting()));
    return counts.entrySet().stream()
        .map(count -> count.getValue() + " " + count.getKey())
        .collect(Collectors.joining(", ", "", " in " + files));
  }
}
