package io.github.dockerdigest;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.SmallFiles;
import io.github.dockerdigest.base.Subprocess;
import io.github.dockerdigest.base.Threads;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final String ROOT = "io.github.dockerdigest";
  private static final JavaClasses SOURCE =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages(ROOT);
  private static final List<String> PACKAGES =
      List.of(
          "base",
          "image",
          "inventory",
          "spec",
          "plan",
          "auth",
          "registry",
          "engine",
          "state",
          "settings",
          "verify",
          "resolve",
          "workload",
          "observe",
          "execute",
          "reconcile",
          "puppet",
          "pin",
          "copy",
          "doctor",
          "fleet",
          "notify",
          "api",
          "daemon",
          "cli");

  @Test
  void eachPackageUsesOnlyEarlierOnes() {
    classes().should().resideInAnyPackage(named(PACKAGES.stream())).check(SOURCE);
    for (int index = 0; index < PACKAGES.size(); index++) {
      classes()
          .that()
          .resideInAnyPackage(named(Stream.of(PACKAGES.get(index))))
          .should()
          .onlyDependOnClassesThat(
              resideOutsideOfPackage(ROOT + "..")
                  .or(resideInAnyPackage(named(PACKAGES.stream().limit(index + 1L)))))
          .check(SOURCE);
    }
  }

  @Test
  void commandsThatChangeNoHostDoNotUseTheReconciler() {
    noClasses()
        .that()
        .resideInAnyPackage(named(Stream.of("pin", "copy", "doctor", "fleet")))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            named(Stream.of("workload", "observe", "execute", "reconcile", "puppet")))
        .check(SOURCE);
  }

  @Test
  void valuesAndDecisionsArePure() {
    noClasses()
        .that()
        .resideInAnyPackage(named(Stream.of("image", "inventory", "spec", "plan")))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "java.nio.file..", "java.net..", "java.util.concurrent..", "okhttp3..", "org.slf4j..")
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(
            Clock.class,
            Deadline.class,
            Environment.class,
            SmallFiles.class,
            Subprocess.class,
            Threads.class)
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

  private static String[] named(Stream<String> packages) {
    return packages.map(name -> ROOT + "." + name + "..").toArray(String[]::new);
  }
}
