package io.muster.test.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.test.launch.Launch;
import io.muster.test.launch.Programs;
import io.muster.test.launch.Programs.Survivor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The first host, with rank 0 and the coordinator, is cut off. Only the other two may go on. */
@Tag("hosts")
class PartitionTest {
  private static final String SILENCE = "muster.silence-timeout=6s";

  private static final String DROP = "drop";
  private static final String REJECT = "reject with tcp reset";

  @TempDir static Path folder;
  private static Network network;

  private final Path end = folder.resolve("end");

  /** Whether the cut comes as soon as the ranks have met, when agents have no cluster yet. */
  private boolean early;

  @BeforeAll
  static void boot() throws IOException {
    network = Network.create(folder);
    // Each host records its class archive.
    try (Launch launch = network.launch(Launch.run(Programs.Echo.class, "--hosts=h1,h2,h3"))) {
      launch.assertExit(0);
    }
  }

  @AfterEach
  void heal() throws IOException {
    network.heal();
    Files.deleteIfExists(end);
  }

  @AfterAll
  static void shutDown() {
    network.close();
  }

  /** The cluster forms behind the ranks: two connections for each pair, beside the ranks' two. */
  private void cut(Launch job, List<String> from, String verdict) {
    job.await(
        "formed no cluster",
        () ->
            early
                || network.connections("h1", "h2")
                        + network.connections("h1", "h3")
                        + network.connections("h2", "h3")
                    >= 8);
    network.cut("h1", from, verdict);
  }

  private String partitionALaunchedJob(List<String> from, String verdict) throws IOException {
    Launch.Builder job = Launch.run(Survivor.class, "--hosts=h1,h2,h3", "--set", SILENCE);
    try (Launch launch = network.launch(job.args("shrink", end.toString()))) {
      launch.awaitLine("world \\[0, 1, 2]");
      long loser = launch.jvmPid(0);

      cut(launch, from, verdict);

      launch.awaitLine("world \\[1, 2]");
      launch.await("left the loser running", () -> !launch.jvmPids().contains(loser));
      Files.createFile(end);
      launch.assertExit(0);
      assertThat(launch.stdout())
          .contains("done 1", "done 2")
          .doesNotContain("world [0]", "done 0");
      return launch.stderr();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {DROP, REJECT})
  void aHostThatLosesTheLauncherTooEndsItself(String verdict) throws IOException {
    assertThat(partitionALaunchedJob(List.of(Network.HEAD, "h2", "h3"), verdict))
        .containsPattern("muster: rank 0 on h1 (did not answer|lost its (ssh )?connection)");
  }

  @ParameterizedTest
  @ValueSource(strings = {DROP, REJECT})
  void whenBothSidesReachTheLauncherItEndsTheSmaller(String verdict) throws IOException {
    assertThat(partitionALaunchedJob(List.of("h2", "h3"), verdict))
        .contains("muster: rank 0 on h1 was cut off");
  }

  @Test
  @Timeout(100)
  void aPartitionBeforeTheAgentsHaveFormedTheirClusterIsFoundLongBeforeTheJoinTimeout()
      throws IOException {
    early = true;
    whenBothSidesReachTheLauncherItEndsTheSmaller(DROP);
  }

  @Test
  @Timeout(100)
  void soIsOneBetweenJvmsWithoutALauncher() throws IOException {
    early = true;
    withoutALauncherTheMajorityGoesOnAndTheRestSayWhyNot(DROP);
  }

  @ParameterizedTest
  @ValueSource(strings = {DROP, REJECT})
  void withoutALauncherTheMajorityGoesOnAndTheRestSayWhyNot(String verdict) throws IOException {
    List<Launch> jvms = new ArrayList<>();
    try {
      for (String host : Network.WORKERS) {
        jvms.add(
            Launch.java(Survivor.class, "-D" + SILENCE)
                .args("shrink", end.toString())
                .env("MUSTER_COORDINATOR", "h1:7000")
                .env("MUSTER_INDEX", String.valueOf(jvms.size()))
                .env("MUSTER_JVMS", "3")
                .env("MUSTER_SECRET", "a secret for the tests and nothing else")
                .under(network.on(host))
                .start());
      }
      Launch loser = jvms.get(0);
      loser.awaitLine("world \\[0, 1, 2]");

      cut(loser, List.of("h2", "h3"), verdict);

      jvms.get(1).awaitLine("world \\[1, 2]");
      loser.assertExit(1);
      assertThat(loser.stdout()).doesNotContain("world [0]");
      assertThat(loser.stderr()).contains("JobFailedException").containsPattern("majority|cut off");
      Files.createFile(end);
      jvms.get(1).assertExit(0);
      jvms.get(2).assertExit(0);
    } finally {
      jvms.forEach(Launch::close);
    }
  }
}
