package io.github.dockerdigest.fleet;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Groups certnames by a reason, such as {@code outdated}. */
final class NodeGroups {
  private final Map<String, List<String>> certnames = new TreeMap<>();

  void add(String reason, String certname) {
    certnames.computeIfAbsent(reason, same -> new ArrayList<>()).add(certname);
  }

  List<FleetReport.Group> list() {
    return certnames.entrySet().stream()
        .map(
            each ->
                new FleetReport.Group(each.getKey(), each.getValue().stream().sorted().toList()))
        .toList();
  }
}
