package io.github.dockerdigest.registry;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** Counts the requests to each registry, and how long they took. */
public final class RequestMetrics {
  /** The upper bounds of the latency histogram, in seconds. */
  public static final List<Double> BOUNDS =
      List.of(0.01, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 30.0);

  /**
   * The labels of a request. {@code code} is the HTTP status, or {@code error} without a response.
   */
  public record Kind(String registry, String method, String code) {}

  /**
   * {@code within} has, for each of {@link #BOUNDS}, how many requests took no longer than that.
   */
  public record Latency(List<Long> within, long count, double seconds) {
    private static Latency of(double seconds) {
      return new Latency(
          BOUNDS.stream().map(bound -> seconds <= bound ? 1L : 0L).toList(), 1, seconds);
    }

    private Latency plus(Latency other) {
      return new Latency(
          IntStream.range(0, BOUNDS.size())
              .mapToObj(i -> within.get(i) + other.within.get(i))
              .toList(),
          count + other.count,
          seconds + other.seconds);
    }
  }

  private final Map<Kind, Long> requests = new ConcurrentHashMap<>();
  private final Map<String, Latency> latencies = new ConcurrentHashMap<>();

  public Map<Kind, Long> requests() {
    return Map.copyOf(requests);
  }

  /** By registry. */
  public Map<String, Latency> latencies() {
    return Map.copyOf(latencies);
  }

  void count(Kind kind, long startNanos) {
    requests.merge(kind, 1L, Long::sum);
    latencies.merge(
        kind.registry(), Latency.of((System.nanoTime() - startNanos) / 1e9), Latency::plus);
  }
}
