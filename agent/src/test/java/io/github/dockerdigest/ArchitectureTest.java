package io.github.dockerdigest;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the code to the table of packages in docs/architecture.md. */
class ArchitectureTest {
  private static final String ROOT = "io.github.dockerdigest.";
  private static final JavaClasses SOURCE =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("io.github.dockerdigest");

  @Test
  void packagesUseOnlyWhatTheManualAllows() throws IOException {
    Map<String, List<String>> allowed = documentedArrows();
    assertThat(SOURCE.stream().map(type -> type.getPackageName().replace(ROOT, "")).distinct())
        .containsExactlyInAnyOrderElementsOf(allowed.keySet());
    allowed.forEach(
        (name, others) -> {
          String[] packages =
              Stream.concat(Stream.of(name, "base", "image", "inventory", "spec"), others.stream())
                  .filter(other -> !name.equals("base") || other.equals("base"))
                  .map(other -> ROOT + other)
                  .toArray(String[]::new);
          classes()
              .that()
              .resideInAPackage(ROOT + name)
              .should()
              .onlyDependOnClassesThat(
                  resideOutsideOfPackage(ROOT + ".").or(resideInAnyPackage(packages)))
              .check(SOURCE);
        });
  }

  @Test
  void valuesAndDecisionsDoNoInputOrOutput() {
    noClasses()
        .that()
        .resideInAnyPackage(ROOT + "image", ROOT + "inventory", ROOT + "spec", ROOT + "plan")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("java.nio.file..", "java.net..", "okhttp3..", "org.slf4j..")
        .check(SOURCE);
  }

  @Test
  void onlyMainReadsTheClockAndTheEnvironment() {
    noClasses()
        .that()
        .doNotHaveSimpleName("Main")
        .should()
        .callMethod(System.class, "getenv")
        .orShould()
        .callMethod(System.class, "getenv", String.class)
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .orShould()
        .callMethod(Instant.class, "now")
        .check(SOURCE);
  }

  /** Each row names only packages of rows above it, so there can be no cycle. */
  private static Map<String, List<String>> documentedArrows() throws IOException {
    Map<String, List<String>> arrows = new LinkedHashMap<>();
    Matcher row =
        Pattern.compile("(?m)^\\| `([a-z.]+)` \\|[^|]*\\|([^|]*)\\|$")
            .matcher(Files.readString(Path.of("../docs/architecture.md")));
    while (row.find()) {
      List<String> others =
          row.group(2).contains("all above")
              ? List.copyOf(arrows.keySet())
              : Pattern.compile("`([a-z.]+)`")
                  .matcher(row.group(2))
                  .results()
                  .map(name -> name.group(1))
                  .toList();
      assertThat(others).isSubsetOf(arrows.keySet());
      arrows.put(row.group(1), others);
    }
    return arrows;
  }
}
