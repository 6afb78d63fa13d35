package io.muster.test;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.time.Clock;
import java.time.Instant;
import org.junit.jupiter.api.Test;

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
        .resideInAnyPackage("org.apache.pekko..", "scala..", "java.nio.channels..")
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
}
