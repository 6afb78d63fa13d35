package io.muster.test;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArchitectureTest {
  private static final String[] RUNTIME = {"io.muster", "io.muster.runtime.."};
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains("test-classes"))
          .importPackages("io.muster");

  @Test
  void dependenciesRunFromExamplesDownToTheRuntime() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("examples")
        .definedBy("io.muster.examples..")
        .layer("bootstrap")
        .definedBy("io.muster.bootstrap..")
        .layer("actors")
        .definedBy("io.muster.actors..")
        .layer("runtime")
        .definedBy(RUNTIME)
        .whereLayer("examples")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("bootstrap")
        .mayOnlyBeAccessedByLayers("examples")
        .whereLayer("actors")
        .mayOnlyBeAccessedByLayers("bootstrap")
        .check(PRODUCT);
  }

  @Test
  void theRuntimesPackagesUseOnlyThoseBelowThem() {
    assertLayers(
        "io.muster.runtime",
        "settings data codec checkpoint link transport",
        "group event control membership",
        "matching collective barrier task window recovery",
        "grid exchange file",
        "communicator",
        "status termination run",
        "facade resilient");
  }

  @Test
  void theActorsPackagesUseOnlyThoseBelowThem() {
    assertLayers(
        "io.muster.actors",
        "security system spec threads checkpoint",
        "progress",
        "link membership barrier worker rank",
        "node profile");
  }

  /** Each layer names its packages, and both are listed from the bottom up. */
  private static void assertLayers(String module, String... layers) {
    List<String> order =
        Stream.of(layers)
            .flatMap(layer -> Stream.of(layer.split(" ")))
            .map(name -> module + "." + name)
            .toList();
    List<JavaClass> classes =
        PRODUCT.stream().filter(type -> type.getPackageName().startsWith(module)).toList();
    assertThat(order)
        .as("the packages that have a layer")
        .containsAll(classes.stream().map(JavaClass::getPackageName).distinct().toList());
    assertThat(
            classes.stream()
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .filter(
                    use ->
                        order.indexOf(use.getTargetClass().getBaseComponentType().getPackageName())
                            > order.indexOf(use.getOriginClass().getPackageName())))
        .as("uses of a higher package")
        .isEmpty();
  }

  /** The API's value types are every layer's vocabulary, so {@code io.muster} itself is in none. */
  @ParameterizedTest
  @ValueSource(strings = {"runtime", "actors", "bootstrap", "examples"})
  void noPackagesOfAModuleUseEachOtherInACycle(String module) {
    slices().matching("io.muster." + module + ".(*)..").should().beFreeOfCycles().check(PRODUCT);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "runtime",
        "actors",
        "bootstrap",
        "mpi/core",
        "mpi/mpj",
        "mpi/openmpi",
        "examples",
        "src-test/testkit"
      })
  void everyPackageDescribesItselfInAPackageInfo(String module) throws IOException {
    try (Stream<Path> files = Files.walk(Path.of("..", module, "src/main/java"))) {
      assertThat(
              files
                  .filter(file -> file.toString().endsWith(".java"))
                  .map(file -> file.resolveSibling("package-info.java"))
                  .distinct()
                  .filter(Files::notExists))
          .as("the missing files")
          .isEmpty();
    }
  }

  @Test
  void noTwoClassesShareASimpleName() {
    assertThat(
            PRODUCT.stream()
                .filter(JavaClass::isTopLevelClass)
                .map(JavaClass::getSimpleName)
                .filter(name -> !name.equals("package-info")))
        .doesNotHaveDuplicates();
  }

  @Test
  void shutdownHooksAreOnlyForProcessesThatMusterStarts() {
    noClasses()
        .that()
        .resideOutsideOfPackages("..bootstrap.cli", "..bootstrap.launched", "..examples..")
        .should()
        .callMethod(Runtime.class, "addShutdownHook", Thread.class)
        .check(PRODUCT);
  }

  @Test
  void examplesUseOnlyThePublicApi() {
    classes()
        .that()
        .resideInAPackage("io.muster.examples..")
        .should()
        .onlyDependOnClassesThat(
            JavaClass.Predicates.resideOutsideOfPackages(
                "io.muster.runtime..",
                "io.muster.actors..",
                "io.muster.bootstrap.*..",
                "org.apache.pekko.."))
        .check(PRODUCT);
  }

  @Test
  void theRuntimeHasNoActorsSocketsThreadsOrClocks() {
    noClasses()
        .that()
        .resideInAnyPackage(RUNTIME)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.pekko..", "scala..")
        .orShould()
        .dependOnClassesThat()
        .haveNameMatching("java\\.net\\..*Socket.*|java\\.util\\.concurrent\\..*Executor.*")
        .orShould()
        .callMethod(Thread.class, "start")
        .orShould()
        .callMethod(System.class, "nanoTime")
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .orShould()
        .callMethod(Instant.class, "now")
        .orShould()
        .dependOnClassesThat()
        .areAssignableTo(Clock.class)
        .check(PRODUCT);
  }

  @Test
  void theRuntimeHasNoChannelsButThoseOfSharedFiles() {
    noClasses()
        .that()
        .resideInAnyPackage(RUNTIME)
        .and()
        .resideOutsideOfPackage("io.muster.runtime.file")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("java.nio.channels..")
        .check(PRODUCT);
  }
}
