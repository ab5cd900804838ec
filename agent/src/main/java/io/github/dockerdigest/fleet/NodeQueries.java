package io.github.dockerdigest.fleet;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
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

/** Queries PuppetDB for nodes and their facts. */
final class NodeQueries {
  private static final String FACT = "facts.docker_image_digests";
  private static final Pattern WHOLE_QUERY = Pattern.compile("\\s*[a-z_]+\\s*[\\[{]");
  private static final Pattern PROJECTION = Pattern.compile("^\\s*([a-z_]+)[^{]*");
  private static final String EXPIRED =
      "inventory[certname, timestamp, %s] { node_state = 'any'"
          + " and certname in nodes[certname] { expired is not null and deactivated is null }"
          + " and certname in %s }";
  private static final int MAX_CANARIES = 1000;
  private static final int MAX_NODES = 1_000_000;
  private static final int NAMES_IN_A_PAGE = 20_000;
  private static final int FACTS_IN_A_PAGE = 1000;
  private static final int PAGES_AT_ONCE = 3;

  /** A smaller difference is a report's transit time, not clock skew. */
  private static final Duration MIN_SKEW = Duration.ofMinutes(1);

  private final PuppetDb puppetDb;

  NodeQueries(PuppetDb puppetDb) {
    this.puppetDb = puppetDb;
  }

  /** {@code query} is a whole PQL query, or only a condition on the inventory. */
  Canaries canaries(String query) {
    Set<String> names = new TreeSet<>();
    String fullQuery =
        WHOLE_QUERY.matcher(query).lookingAt() ? query : "inventory[certname] { " + query + " }";
    Instant time =
        puppetDb.query(
            fullQuery,
            row -> {
              if (!row.path("certname").isTextual()) {
                throw invalidQuery(query, "returns no certname; start it with nodes[certname]");
              }
              if (names.add(certname(row)) && names.size() > MAX_CANARIES) {
                throw invalidQuery(query, "matches over " + MAX_CANARIES + " nodes; narrow it");
              }
            });
    Map<String, Node> nodes = new HashMap<>();
    if (!names.isEmpty()) {
      Map<String, Duration> clockSkews = clockSkews(names);
      facts(names, row -> nodes.put(certname(row), node(row, clockSkews)));
    }
    expiredWithQuarantine(fullQuery).forEach(node -> nodes.putIfAbsent(node.certname(), node));
    return new Canaries(nodes, time);
  }

  /**
   * PuppetDB expires a node that has not reported for {@code node-ttl}, and hides it from queries
   * that do not mention {@code node_state}. Expired canaries still count if they have quarantined
   * (rolled back) an image, because that image may be why they stopped reporting.
   */
  private List<Node> expiredWithQuarantine(String query) {
    List<Node> expired = new ArrayList<>();
    puppetDb.query(
        EXPIRED.formatted(FACT, PROJECTION.matcher(query).replaceFirst("$1[certname] ")),
        row -> {
          Node node = node(row, Map.of());
          if (node.names().map(node::image).anyMatch(image -> !image.quarantined().isEmpty())) {
            expired.add(node);
          }
        });
    return expired;
  }

  /**
   * Streams the nodes without keeping them in memory. Facts are paged by certname, because with an
   * offset PostgreSQL would unpack the facts of all earlier pages again.
   */
  void forEach(Consumer<Node> each) {
    List<String> names = names();
    Object lock = new Object();
    Threads.map(
        IntStream.iterate(0, i -> i < names.size(), i -> i + FACTS_IN_A_PAGE).boxed().toList(),
        PAGES_AT_ONCE,
        first ->
            facts(
                names.subList(first, Math.min(names.size(), first + FACTS_IN_A_PAGE)),
                row -> {
                  Node node = node(row, Map.of());
                  synchronized (lock) {
                    each.accept(node);
                  }
                }));
  }

  private List<String> names() {
    List<String> names = new ArrayList<>();
    for (int offset = 0; names.size() == offset; offset += NAMES_IN_A_PAGE) {
      if (offset >= MAX_NODES) {
        throw new AgentException(
            ErrorCode.LIMIT_EXCEEDED, "PuppetDB lists over " + MAX_NODES + " nodes");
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
        select("inventory", List.of("certname", "timestamp", FACT), certnameIn(names)), rows);
  }

  /**
   * Returns each node's clock skew. A report's end time is on the node's clock, and its receive
   * time on PuppetDB's.
   */
  private Map<String, Duration> clockSkews(Collection<String> names) {
    Map<String, Duration> clockSkews = new HashMap<>();
    puppetDb.query(
        select(
            "reports",
            List.of("certname", "end_time", "receive_time"),
            List.of("and", List.of("=", "latest_report?", true), certnameIn(names))),
        row -> {
          Optional<Instant> received = NodeImage.time(row.path("receive_time"));
          NodeImage.time(row.path("end_time"))
              .flatMap(ended -> received.map(time -> Duration.between(ended, time)))
              .filter(lag -> lag.abs().compareTo(MIN_SKEW) > 0)
              .ifPresent(lag -> clockSkews.put(certname(row), lag));
        });
    return clockSkews;
  }

  private static Node node(JsonNode row, Map<String, Duration> clockSkews) {
    return Node.read(
        certname(row),
        NodeImage.time(row.path("timestamp")).orElse(Instant.EPOCH),
        row.path(FACT),
        clockSkews.getOrDefault(certname(row), Duration.ZERO));
  }

  private static List<Object> select(String entity, List<String> fields, List<Object> condition) {
    return List.of("from", entity, List.of("extract", fields, condition));
  }

  private static List<Object> certnameIn(Collection<String> names) {
    return List.of("in", "certname", List.of("array", names));
  }

  private static String certname(JsonNode row) {
    return Json.text(row.path("certname"));
  }

  private static AgentException invalidQuery(String query, String why) {
    return new AgentException(
        ErrorCode.INVALID_QUERY, "the query for canaries " + Text.quoted(query) + " " + why);
  }
}
