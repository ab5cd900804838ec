package io.github.dockerdigest.spec;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The {@link Hook}s of an image. Those for the same point of an update run in list order. */
public record Hooks(List<Hook> all) {
  public static final Hooks NONE = new Hooks(List.of());

  /** Reads YAML, and so the JSON that {@link #toString} writes. */
  public static Hooks parse(String text) {
    return new Hooks(HooksParser.parse(text));
  }

  public boolean has(Hook.Point point) {
    return all.stream().anyMatch(hook -> hook.point() == point);
  }

  Hooks limitedTo(String workload) {
    return new Hooks(
        all.stream()
            .filter(hook -> hook.appliesTo(workload))
            .map(hook -> hook.limitedTo(List.of(workload)))
            .toList());
  }

  /** Merges the hooks from the labels of two workloads. A hook that both have runs only once. */
  Hooks and(Hooks other) {
    Map<Hook, List<String>> workloads = new LinkedHashMap<>();
    Stream.concat(all.stream(), other.all.stream())
        .forEach(
            hook ->
                workloads
                    .computeIfAbsent(hook.limitedTo(List.of()), any -> new ArrayList<>())
                    .addAll(hook.only()));
    return new Hooks(
        workloads.entrySet().stream()
            .map(each -> each.getKey().limitedTo(each.getValue()))
            .toList());
  }

  @Override
  public String toString() {
    ObjectNode points = Json.object();
    for (Hook hook : all) {
      ObjectNode fields = points.withArrayProperty(hook.point().toString()).addObject();
      hook.command().forEach(fields.putArray(hook.kind().toString())::add);
      fields.put("timeout", hook.timeout().toMillis() + "ms");
      if (!hook.in().isEmpty()) {
        fields.put("in", hook.in());
      }
      hook.only().forEach(name -> fields.withArrayProperty("only").add(name));
    }
    return points.toString();
  }
}
