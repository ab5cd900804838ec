package io.github.dockerdigest.cli;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Aligned columns. */
final class Table {
  private final List<List<String>> rows = new ArrayList<>();

  Table(String... headings) {
    rows.add(List.of(headings));
  }

  void add(String... cells) {
    rows.add(Arrays.stream(cells).map(cell -> cell.isEmpty() ? "-" : cell).toList());
  }

  /** Adds a line that is printed as it is, without columns. */
  void addLine(String line) {
    rows.add(List.of(line));
  }

  List<String> lines() {
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      if (row.size() == widths.length) {
        Arrays.setAll(widths, column -> Math.max(widths[column], Colour.width(row.get(column))));
      }
    }
    return rows.stream()
        .map(
            row ->
                row.size() < widths.length
                    ? row.get(0)
                    : IntStream.range(0, widths.length)
                        .mapToObj(
                            i -> row.get(i) + " ".repeat(widths[i] - Colour.width(row.get(i))))
                        .collect(Collectors.joining("  "))
                        .stripTrailing())
        .toList();
  }
}
