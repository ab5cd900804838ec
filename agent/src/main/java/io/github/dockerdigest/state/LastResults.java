package io.github.dockerdigest.state;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import java.util.List;
import java.util.function.UnaryOperator;

/** The last result for each image, in the file that Facter reads. */
public final class LastResults {
  private static final String FILE = "fact.json";
  private static final int SIZE_LIMIT = 4 << 20;

  /**
   * The file's content. The field names are public; see docs/protocol.md.
   *
   * @param sweptAt the Unix time of the last check that covered every image
   * @param fact the value of the Puppet fact
   * @param checked the images that were checked after {@code sweptAt}, by checks that timed out
   *     before they covered every image
   */
  public record Stored(
      long sweptAt,
      ObjectNode fact,
      @JsonInclude(Include.NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY) List<String> checked) {
    public Stored {
      requireNonNull(fact);
    }
  }

  private final StateFiles files;

  LastResults(StateFiles files) {
    this.files = files;
  }

  public Stored read() {
    return files
        .readOrDiscard(FILE, StateFiles.Parser.of(Stored.class, stored -> stored))
        .orElse(new Stored(0, Json.object(), List.of()));
  }

  public void update(UnaryOperator<Stored> change) {
    files.exclusively(
        () -> {
          Stored before = read();
          Stored after = change.apply(before);
          if (after.equals(before)) {
            return;
          }
          byte[] file = StateCodec.encode(after);
          if (file.length > SIZE_LIMIT) {
            // Only a check of all images removes entries, and some hosts never run one.
            // Without the file, Facter runs the agent.
            files.delete(FILE);
          } else {
            files.replace(FILE, file, false);
          }
        });
  }
}
