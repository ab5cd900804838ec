package io.github.dockerdigest.pin.scan;

import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds images in a Dockerfile's {@code FROM}, {@code COPY --from} and {@code RUN --mount}, and
 * reports them to {@link Findings}. See https://docs.docker.com/reference/dockerfile/
 */
final class DockerfileFinder {
  private static final Pattern SOURCE_FLAG =
      Pattern.compile(
          "--(?:from=|mount=(?:\\S*,)?from=)([\"']?)([^,\"']+)\\1(?:,.*)?", Pattern.DOTALL);
  private static final Pattern ONE_VARIABLE = Pattern.compile("\\$\\{?(\\w+)}?");

  private final Findings findings;
  private final Set<String> stages = new HashSet<>(Set.of("scratch"));
  private final Set<String> pinnedArguments = new HashSet<>();

  private DockerfileFinder(Findings findings) {
    this.findings = findings;
  }

  static void find(SourceFile source, Findings findings) {
    DockerfileFinder finder = new DockerfileFinder(findings);
    for (List<Span> words : DockerfileParser.of(source, findings)) {
      finder.read(words, source.isExempt(words.get(0).start()));
    }
  }

  /** {@code exempt} is true if the instruction has a {@code docker-digest: ignore} comment. */
  private void read(List<Span> words, boolean exempt) {
    String keyword = words.get(0).text().toUpperCase(Locale.ROOT);
    List<Span> rest = words.subList(1, words.size());
    List<Span> operands =
        rest.stream()
            .dropWhile(DockerfileFinder::isFlag)
            .takeWhile(word -> !word.text().startsWith("#"))
            .toList();
    boolean namesStage =
        keyword.equals("FROM")
            && operands.size() == 3
            && operands.get(1).text().equalsIgnoreCase("as");
    if (keyword.equals("ONBUILD") && !rest.isEmpty()) {
      read(rest, exempt);
    } else if (exempt) {
      words.forEach(word -> findings.ignore(word.start(), word.end()));
    } else {
      rest.stream().takeWhile(DockerfileFinder::isFlag).forEach(this::flag);
      if (namesStage || (keyword.equals("FROM") && operands.size() == 1)) {
        image(operands.get(0).unquoted(), Findings.Context.CERTAIN);
      } else if (keyword.equals("ARG") || keyword.equals("ENV")) {
        operands.forEach(this::assignment);
      } else if (keyword.equals("FROM") && !operands.isEmpty()) {
        findings.skip(operands.get(0), "FROM takes one image, and then at most AS and a name");
      } else if (keyword.matches("(?s)FROM\\p{Z}.*")) {
        findings.skip(words.get(0), "the space after FROM is not a plain one; type it again");
      } else {
        findings.freeText(words.get(0));
        operands.forEach(findings::freeText);
      }
    }
    if (namesStage) {
      stages.add(operands.get(2).text().toLowerCase(Locale.ROOT));
    }
  }

  /** A name without a tag is a stage or a build context more often than an image. */
  private void flag(Span flag) {
    Matcher source = SOURCE_FLAG.matcher(flag.text());
    if (source.matches()) {
      image(flag.part(source.start(2), source.end(2)), Findings.Context.LIKELY);
    }
  }

  /**
   * A digest in an {@code ARG} or {@code ENV} is updated, but never added: the value may be only
   * part of a name.
   */
  private void assignment(Span word) {
    int equals = word.text().indexOf('=');
    Span value = word.from(equals + 1).unquoted();
    findings.text(value);
    if (equals > 0 && value.text().contains("@sha")) {
      pinnedArguments.add(word.text().substring(0, equals));
    }
  }

  private void image(Span name, Findings.Context context) {
    Matcher variable = ONE_VARIABLE.matcher(name.text());
    if (!stages.contains(WrittenReference.of(name).text().toLowerCase(Locale.ROOT))
        && !(variable.matches() && pinnedArguments.contains(variable.group(1)))) {
      findings.image(name, context);
    }
  }

  private static boolean isFlag(Span word) {
    return word.text().startsWith("--");
  }
}
