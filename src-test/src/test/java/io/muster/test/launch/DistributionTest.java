package io.muster.test.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged {@code bin/muster}, away from the checkout, and the class archive that it keeps. */
@Tag("slow")
class DistributionTest {
  private static final Path UNPACKED = Path.of("../examples/target/dist/muster");

  @TempDir Path folder;

  private Launch.Builder muster(String... words) {
    return Launch.script(folder.resolve("linked"), words)
        .env("MUSTER_CACHE", folder.resolve("my cache").toString())
        .in(folder);
  }

  private List<Path> archives() throws IOException {
    try (Stream<Path> files = Files.walk(folder.resolve("my cache"))) {
      return files.filter(file -> file.endsWith("classes.jsa")).toList();
    }
  }

  @Test
  void concurrentFirstLaunchesShareOneClassArchiveWhichANewJarReplaces() throws IOException {
    assumeTrue(Launch.classPath(false).contains("muster-examples"), "`mvn test` packages nothing");
    Path home = folder.resolve("muster's-home");
    Commands.run("cp", "-R", UNPACKED.toString(), home.toString());
    Files.createSymbolicLink(folder.resolve("linked"), Path.of("muster's-home/bin/muster"));
    // With this flag a JVM refuses to start unless its archive fits.
    Launch.Builder hello = muster("example", "-J-Xshare:on", "-J-Xlog:class+load", "hello");

    try (Launch first = hello.start();
        Launch second = hello.start()) {
      for (Launch launch : List.of(first, second)) {
        launch.assertExit(0);
        // One that waits long for the other's recording says so.
        assertThat(launch.stderr()).matches("(muster: waiting up to .* for another launch, .*\n)?");
        assertThat(launch.stdout().lines().filter(line -> line.contains(".node.Node source")))
            .singleElement()
            .asString()
            .contains("shared objects file");
      }
    }
    assertThat(archives()).hasSize(1);

    try (Stream<Path> jars = Files.list(home.resolve("lib"))) {
      assertThat(jars.findFirst().orElseThrow().toFile().setLastModified(1_000_000)).isTrue();
    }
    assertThat(hello.finish(0).stderr()).isEmpty();
    assertThat(archives()).hasSize(2);
  }
}
