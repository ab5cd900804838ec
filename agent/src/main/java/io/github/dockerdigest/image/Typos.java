package io.github.dockerdigest.image;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Names the common slips in a reference, and what was meant. */
final class Typos {
  /** All up to the last @ that a host and a path follow. A password may hold any character. */
  private static final Pattern LOGIN =
      Pattern.compile("^([a-zA-Z]++://)?+.*@(?!sha[0-9]++:)(?=[^@/]*+/)", Pattern.DOTALL);

  private record Slip(String cause, UnaryOperator<String> mend) {
    static Slip replacing(String cause, String pattern, String replacement) {
      return new Slip(cause, text -> text.replaceAll(pattern, replacement));
    }
  }

  private static final List<Slip> SLIPS =
      List.of(
          Slip.replacing("it has spaces or invisible characters", "[\\s\\p{Z}\\p{Cf}]", ""),
          Slip.replacing("it has quotes around it", "^['\"“‘]|['\"”’]$", ""),
          Slip.replacing(
              "it is the address of a Docker Hub page",
              "^https?://hub\\.docker\\.com/(?:_|r)/(.+?)(?:/tags)?/?$",
              "$1"),
          Slip.replacing("it is a URL", "^[a-zA-Z]+://", ""),
          new Slip(
              "it holds a login, which belongs in `docker login`",
              text -> LOGIN.matcher(text).replaceFirst("")),
          Slip.replacing("a digest follows '@', not ':'", ":(sha256:[0-9a-f]{64})$", "@$1"),
          Slip.replacing("its digest lacks \"sha256:\"", "@([0-9a-f]{64})$", "@sha256:$1"),
          Slip.replacing("it ends in a separator", "[/:@,]+$", ""),
          Slip.replacing("it has a stray '/' or ':'", "^/+|(?<=/)/+|(?<=:):+(?!.*])", ""),
          new Slip("repository names and digests are lower case", Typos::lowerCaseButTag));

  private Typos() {}

  static AgentException explain(String text, AgentException fault) {
    String problem = Text.quoted(withoutLogin(text)) + " is not an image reference: ";
    List<String> causes = new ArrayList<>();
    String mended = text;
    for (Slip slip : SLIPS) {
      String next = slip.mend().apply(mended);
      if (!next.equals(mended)) {
        causes.add(slip.cause());
        mended = next;
        if (Reference.tryParse(mended).isPresent()) {
          String advice = String.join(", and ", causes) + "; did you mean \"" + mended + "\"?";
          return new AgentException(ErrorKind.INVALID_REFERENCE, problem + advice);
        }
      }
    }
    String cause = LOGIN.matcher(text).find() ? "it holds a login" : fault.getMessage();
    return new AgentException(ErrorKind.INVALID_REFERENCE, problem + cause);
  }

  static String withoutLogin(String text) {
    return LOGIN.matcher(text).replaceFirst("$1***@");
  }

  private static String lowerCaseButTag(String text) {
    String lower = text.toLowerCase(Locale.ROOT);
    Matcher tag = Pattern.compile("^[^@]*(:[^:/@]+)(?:@|$)").matcher(text);
    return tag.find() && lower.length() == text.length()
        ? lower.substring(0, tag.start(1)) + tag.group(1) + lower.substring(tag.end(1))
        : lower;
  }
}
