package io.github.dockerdigest.pin.scan;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Spelling;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.spec.Track;
import io.github.dockerdigest.spec.UpdatePolicy;
import io.github.dockerdigest.spec.Values;
import io.github.dockerdigest.spec.VersionRange;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A comment such as {@code # docker-digest: track=minor}, which sets the versions that the {@code
 * pin} command may move one image's tag to.
 *
 * @param target the number of the line that it applies to
 */
record TrackComment(Span span, int target, UpdatePolicy policy, @Nullable AgentException error) {
  private static final String MARKER = "docker-digest:";
  private static final List<String> KEYS = List.of("track", "include-tags", "exclude-tags");
  private static final Pattern ANY_MARKER =
      Pattern.compile("(?i)(?<![\\w/.-])docker[ _-]?digest[\\h:]++(?=([\\w-]++)( *+=)?)");

  /** {@code inComment} tells whether the character at an offset is part of a comment. */
  static List<TrackComment> in(SourceFile source, IntPredicate inComment) {
    List<TrackComment> comments = new ArrayList<>();
    if (!mayBeIn(source.text())) {
      return comments;
    }
    for (int number = 1; number <= source.lineCount(); number++) {
      Span line = source.line(number);
      Matcher marker = ANY_MARKER.matcher(line.text());
      if (!marker.find() || !startsKeys(marker) || source.isExempt(line.start())) {
        continue;
      }
      Span span = line.from(marker.start());
      String before = line.text().substring(0, marker.start()).strip();
      boolean onOwnLine = SourceFile.isComment(before);
      boolean commentedOut = onOwnLine && before.matches("(?s)[#;]++.+#");
      if (onOwnLine ? commentedOut : !inComment.test(span.start()) && !before.endsWith("#")) {
        continue;
      }
      int target = onOwnLine ? number + 1 : number;
      if (target <= source.lineCount() && source.isExempt(source.line(target).start())) {
        continue;
      }
      try {
        if (!onOwnLine && !inComment.test(span.start())) {
          throw invalid("# starts no comment here; put it alone on the line above");
        }
        comments.add(new TrackComment(span, target, parse(span.text()), null));
      } catch (AgentException typo) {
        comments.add(new TrackComment(span, target, UpdatePolicy.EMPTY, typo));
      }
    }
    return comments;
  }

  static boolean mayBeIn(String text) {
    return text.contains("igest") || text.contains("IGEST");
  }

  /** Reports this comment as an error: it is invalid, or there is no image that it applies to. */
  Occurrence asError() {
    AgentException cause =
        error != null
            ? error
            : invalid(
                "it applies to no image; put it on the line of a name:tag or a tag, or alone above"
                    + " that line");
    return Occurrence.broken("", span, cause.within("cannot use the docker-digest comment"));
  }

  /**
   * Whether the marker is followed by an option, possibly mistyped, and not by prose or {@code
   * ignore}.
   */
  private static boolean startsKeys(Matcher marker) {
    return marker.group(2) != null
        || (marker.group().startsWith(MARKER)
            && Spelling.nearest(marker.group(1), KEYS).isPresent());
  }

  private static UpdatePolicy parse(String comment) {
    if (!comment.startsWith(MARKER)) {
      throw invalid("it must start with `" + MARKER + "`");
    }
    UpdatePolicy policy = UpdatePolicy.EMPTY;
    for (String word :
        comment.substring(MARKER.length()).replaceAll("\\h+", " ").strip().split(" ", -1)) {
      if (word.startsWith("#") || word.startsWith("*/")) {
        break;
      }
      String[] pair = word.split("=", 2);
      if (pair.length < 2 || pair[1].isEmpty()) {
        throw Values.invalid(word, "is not key=value; write, for example, track=minor");
      }
      if (!KEYS.contains(pair[0])) {
        throw Values.invalid(
            pair[0],
            "is none of track, include-tags and exclude-tags" + Spelling.suggestion(pair[0], KEYS));
      }
      if (policy.values().containsKey(pair[0])) {
        throw Values.invalid(pair[0], "is set twice; remove one");
      }
      policy = policy.with(PolicyKey.parse(pair[0]), new Span(0, pair[1]).unquoted().text());
    }
    Optional<AgentException> badPattern =
        new VersionRange(
                Track.NONE, policy.get(PolicyKey.INCLUDE_TAGS), policy.get(PolicyKey.EXCLUDE_TAGS))
            .patternError();
    if (badPattern.isPresent()) {
      throw badPattern.get();
    }
    return policy;
  }

  private static AgentException invalid(String why) {
    return new AgentException(ErrorCode.INVALID_VALUE, why);
  }
}
