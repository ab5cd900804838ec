package io.github.dockerdigest.image;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Recognizes common typos in a reference, and suggests the correction. */
final class Typos {
  /**
   * Everything up to the last @ that is followed by a host and a path. A password may contain any
   * character.
   */
  private static final Pattern LOGIN =
      Pattern.compile("^([a-zA-Z]++://)?+.*@(?!sha[0-9]++:)(?=[^@/]*+/)", Pattern.DOTALL);

  private record Typo(String cause, UnaryOperator<String> fix) {
    static Typo replacing(String cause, String pattern, String replacement) {
      return new Typo(cause, text -> text.replaceAll(pattern, replacement));
    }
  }

  /** Some patterns take quadratic time, and no reference is nearly this long. */
  private static final int LONGEST_EXPLAINED = 2000;

  private static final List<Typo> TYPOS =
      List.of(
          Typo.replacing("it has spaces or invisible characters", "[\\s\\p{Z}\\p{Cf}]", ""),
          Typo.replacing("it has quotes around it", "^['\"“‘]|['\"”’]$", ""),
          Typo.replacing(
              "it is the address of a Docker Hub page",
              "^https?://hub\\.docker\\.com/(?:_|r)/(.+?)(?:/tags)?/?$",
              "$1"),
          Typo.replacing("it is a URL", "^[a-zA-Z]+://", ""),
          new Typo(
              "it contains a login, which belongs in `docker login`",
              text -> LOGIN.matcher(text).replaceFirst("")),
          Typo.replacing("a digest follows '@', not ':'", ":(sha256:[0-9a-f]{64})$", "@$1"),
          Typo.replacing("its digest lacks \"sha256:\"", "@([0-9a-f]{64})$", "@sha256:$1"),
          Typo.replacing("it ends in a separator", "[/:@,]+$", ""),
          Typo.replacing("it has a stray '/' or ':'", "^/+|(?<=/)/+|(?<=:):++(?!.*])", ""),
          new Typo("repository names and digests are lower case", Typos::lowerCaseExceptTag));

  private Typos() {}

  static AgentException explain(String text, AgentException error) {
    String problem = Text.quoted(withoutLogin(text)) + " is not an image reference: ";
    List<String> causes = new ArrayList<>();
    String fixed = text;
    for (Typo typo : text.length() > LONGEST_EXPLAINED ? List.<Typo>of() : TYPOS) {
      String next = typo.fix().apply(fixed);
      if (!next.equals(fixed)) {
        causes.add(typo.cause());
        fixed = next;
        if (Reference.tryParse(fixed).isPresent()) {
          String advice = String.join(", and ", causes) + "; did you mean \"" + fixed + "\"?";
          return new AgentException(ErrorCode.INVALID_REFERENCE, problem + advice);
        }
      }
    }
    String cause = LOGIN.matcher(text).find() ? "it contains a login" : error.getMessage();
    return new AgentException(ErrorCode.INVALID_REFERENCE, problem + cause);
  }

  static String withoutLogin(String text) {
    return LOGIN.matcher(text).replaceFirst("$1***@");
  }

  private static String lowerCaseExceptTag(String text) {
    String lower = text.toLowerCase(Locale.ROOT);
    Matcher tag = Pattern.compile("^[^@]*(:[^:/@]+)(?:@|$)").matcher(text);
    return tag.find() && lower.length() == text.length()
        ? lower.substring(0, tag.start(1)) + tag.group(1) + lower.substring(tag.end(1))
        : lower;
  }
}
