package io.github.dockerdigest.fleet;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.base.Threads;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The nodes in PuppetDB, and their facts. */
final class Nodes {
  private static final String FACT = "facts.docker_image_digests";
  private static final Pattern WHOLE_QUERY = Pattern.compile("\\s*[a-z_]+\\s*[\\[{]");
  private static final Pattern PROJECTION = Pattern.compile("^\\s*([a-z_]+)[^{]*");
  private static final String EXPIRED =
      "inventory[certname, timestamp, %s] { node_state = 'any'"
          + " and certname in nodes[certname] { expired is not null and deactivated is null }"
          + " and certname in %s }";
  private static final int MOST_CANARIES = 1000;
  private static final int MOST_NODES = 1_000_000;
  private static final int NAMES_IN_A_PAGE = 20_000;
  private static final int FACTS_IN_A_PAGE = 1000;
  private static final int PAGES_AT_ONCE = 3;

  /** Less than this is the time that a report spends on its way. */
  private static final Duration LEAST_SKEW = Duration.ofMinutes(1);

  private final PuppetDb puppetDb;

  Nodes(PuppetDb puppetDb) {
    this.puppetDb = puppetDb;
  }

  Canaries canaries(String query) {
    Set<String> names = new TreeSet<>();
    String whole =
        WHOLE_QUERY.matcher(query).lookingAt() ? query : "inventory[certname] { " + query + " }";
    Instant time =
        puppetDb.query(
            whole,
            row -> {
              if (!row.path("certname").isTextual()) {
                throw wrong(query, "gives no certname; start it with nodes[certname]");
              }
              if (names.add(certname(row)) && names.size() > MOST_CANARIES) {
                throw wrong(query, "matches over " + MOST_CANARIES + " nodes; narrow it");
              }
            });
    Map<String, Node> nodes = new HashMap<>();
    if (!names.isEmpty()) {
      Map<String, Duration> lags = lags(names);
      facts(names, row -> nodes.put(certname(row), node(row, lags)));
    }
    expiredWithQuarantine(whole).forEach(node -> nodes.putIfAbsent(node.certname(), node));
    return new Canaries(nodes, time);
  }

  /**
   * PuppetDB expires a silent node after {@code node-ttl}, and hides it from queries that do not
   * mention {@code node_state}. The image that it quarantined may be why it fell silent.
   */
  private List<Node> expiredWithQuarantine(String query) {
    List<Node> expired = new ArrayList<>();
    puppetDb.query(
        EXPIRED.formatted(FACT, PROJECTION.matcher(query).replaceFirst("$1[certname] ")),
        row -> {
          Node node = node(row, Map.of());
          if (node.images().values().stream().anyMatch(image -> !image.quarantined().isEmpty())) {
            expired.add(node);
          }
        });
    return expired;
  }

  /**
   * Gives the nodes one at a time, and keeps none. Facts are paged by name: with an offset,
   * PostgreSQL would unpack those of all earlier pages again.
   */
  void forEach(Consumer<Node> each) {
    List<String> names = names();
    Object turn = new Object();
    Threads.map(
        IntStream.iterate(0, i -> i < names.size(), i -> i + FACTS_IN_A_PAGE).boxed().toList(),
        PAGES_AT_ONCE,
        first ->
            facts(
                names.subList(first, Math.min(names.size(), first + FACTS_IN_A_PAGE)),
                row -> {
                  Node node = node(row, Map.of());
                  synchronized (turn) {
                    each.accept(node);
                  }
                }));
  }

  private List<String> names() {
    List<String> names = new ArrayList<>();
    for (int offset = 0; names.size() == offset; offset += NAMES_IN_A_PAGE) {
      if (offset >= MOST_NODES) {
        throw new AgentException(
            ErrorKind.BAD_RESPONSE, "PuppetDB lists over " + MOST_NODES + " nodes");
      }
      puppetDb.query(
          "nodes[certname] { order by certname limit %s offset %s }"
              .formatted(NAMES_IN_A_PAGE, offset),
          row -> names.add(certname(row)));
    }
    return names.stream().distinct().toList();
  }

  private Instant facts(Collection<String> names, Consumer<JsonNode> rows) {
    return puppetDb.query(
        select("inventory", List.of("certname", "timestamp", FACT), among(names)), rows);
  }

  /** A report's end is on the node's clock, and its receipt on PuppetDB's. */
  private Map<String, Duration> lags(Collection<String> names) {
    Map<String, Duration> lags = new HashMap<>();
    puppetDb.query(
        select(
            "reports",
            List.of("certname", "end_time", "receive_time"),
            List.of("and", List.of("=", "latest_report?", true), among(names))),
        row -> {
          Optional<Instant> received = NodeImage.time(row.path("receive_time"));
          NodeImage.time(row.path("end_time"))
              .flatMap(ended -> received.map(time -> Duration.between(ended, time)))
              .filter(lag -> lag.abs().compareTo(LEAST_SKEW) > 0)
              .ifPresent(lag -> lags.put(certname(row), lag));
        });
    return lags;
  }

  private static Node node(JsonNode row, Map<String, Duration> lags) {
    return Node.read(
        certname(row),
        NodeImage.time(row.path("timestamp")).orElse(Instant.EPOCH),
        row.path(FACT),
        lags.getOrDefault(certname(row), Duration.ZERO));
  }

  private static List<Object> select(String entity, List<String> fields, List<Object> condition) {
    return List.of("from", entity, List.of("extract", fields, condition));
  }

  private static List<Object> among(Collection<String> names) {
    return List.of("in", "certname", List.of("array", names));
  }

  private static String certname(JsonNode row) {
    return Json.text(row.path("certname"));
  }

  private static AgentException wrong(String query, String why) {
    return new AgentException(
        ErrorKind.CONFIG, "the query for canaries " + Text.quoted(query) + " " + why);
  }
}
