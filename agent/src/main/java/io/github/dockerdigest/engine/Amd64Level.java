package io.github.dockerdigest.engine;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The microarchitecture level of this machine's processor, which no engine reports. See
 * https://gitlab.com/x86-psABIs/x86-64-ABI, "Micro-Architecture Levels".
 */
final class Amd64Level {
  /** The CPU flags that each level from v2 adds, as named in /proc/cpuinfo. */
  private static final List<Set<String>> FEATURES =
      List.of(
          Set.of("cx16", "lahf_lm", "popcnt", "pni", "sse4_1", "sse4_2", "ssse3"),
          Set.of("avx", "avx2", "bmi1", "bmi2", "f16c", "fma", "abm", "movbe", "xsave"),
          Set.of("avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"));

  private Amd64Level() {}

  /** Such as {@code v3}. */
  static String ofThisMachine() {
    try (Stream<String> lines = Files.lines(Path.of("/proc/cpuinfo"))) {
      return of(lines.filter(line -> line.startsWith("flags")).findFirst().orElse(""));
    } catch (IOException | UncheckedIOException e) {
      return of("");
    }
  }

  static String of(String flags) {
    Set<String> present = Set.copyOf(List.of(flags.split("\\s+", -1)));
    return "v" + (1 + FEATURES.stream().takeWhile(present::containsAll).count());
  }
}
