package io.github.dockerdigest.fleet;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Collects nodes by reason. */
final class Groups {
  private final Map<String, List<String>> certnames = new TreeMap<>();

  void add(String reason, String certname) {
    certnames.computeIfAbsent(reason, same -> new ArrayList<>()).add(certname);
  }

  List<Survey.Group> list() {
    return certnames.entrySet().stream()
        .map(each -> new Survey.Group(each.getKey(), each.getValue().stream().sorted().toList()))
        .toList();
  }
}
