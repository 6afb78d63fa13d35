package io.muster.test.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandLineTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "frobnicate | there is no command 'frobnicate'",
        "run | no program was given",
        "run -n 0 A.java | -n must be from 1",
        "run -n many A.java | 'many' is not an int",
        "run --rank 2 A.java | Unknown option: '--rank'",
        "run --set muster.nope=1 A.java | unknown setting 'muster.nope'",
        "run -J-Dmuster.workers=few A.java | muster.workers cannot be 'few'",
        "run --link udp A.java | expected one of auto, tcp, pekko",
        "run -x NEVER_SET A.java | -x NEVER_SET: that variable is not set",
        "run A.java --in=/dev/fd/63 | a descriptor that only the launcher has open",
        "run --timeout soon A.java | --timeout cannot be 'soon'",
        "run Absent.java | there is no file Absent.java",
        "run com.example.Main | give its class path with -cp",
        "run -n 900000 -cp . Main | --ranks-per-jvm",
        "run --trace no/such/folder.json -cp . Main | cannot write the trace",
        "run -n 3 --hosts a,b --dry-run | --oversubscribe",
        "example nonesuch | there is no example 'nonesuch'"
      })
  void wrongUsageExitsWithTwoAndNamesTheCause(String command, String cause) {
    Launch launch = Launch.muster(command.split(" ", -1)).finish(2);

    assertThat(launch.stderr()).startsWith("muster: ").contains(cause).doesNotContain("\tat ");
    assertThat(launch.stdout()).isEmpty();
  }

  @Test
  void helpAndVersionGoToStandardOutput() {
    assertThat(Launch.muster("--help").finish(0).stdout())
        .contains("muster status [options] [JOB]");
    assertThat(Launch.muster("run", "--help").finish(0).stdout()).contains("--ranks-per-jvm");
    assertThat(Launch.muster("bench", "--help").finish(0).stdout()).contains("--ranks-per-jvm");
    assertThat(Launch.muster("--version").finish(0).stdout()).matches("muster \\S+\n");
  }

  @Test
  @Tag("slow")
  void theCheckpointBenchmarkDrawsNoWarningAndLeavesNoFile(@TempDir Path folder) {
    Launch launch =
        Launch.muster("bench", "--only=barrier,checkpoint:8KiB", "--warmup=0", "--dir=" + folder)
            .finish(0);

    assertThat(launch.stdout()).contains("barrier", "checkpoint-stall", "checkpoint-disk");
    assertThat(launch.stderr()).doesNotContain("Resilient");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aDryRunPrintsEachRanksHostAndNeedsNoProgram(@TempDir Path folder) throws IOException {
    Path hosts = Files.writeString(folder.resolve("hosts"), "node1 slots=2\nnode2:2\n");

    Launch launch =
        Launch.muster("run", "-np", "4", "--hostfile", hosts.toString(), "--dry-run").finish(0);

    assertThat(launch.stdout()).isEqualTo("0 node1\n1 node1\n2 node2\n3 node2\n");
  }

  @Test
  void aBadHostfileIsNamedWithItsLine(@TempDir Path folder) throws IOException {
    Path hosts = Files.writeString(folder.resolve("hosts"), "node1\nnode2 slots=two\n");

    Launch launch = Launch.muster("run", "--hostfile", hosts.toString(), "--dry-run").finish(2);

    assertThat(launch.stderr()).contains(hosts.toString(), "line 2", "two");
  }

  @Test
  void withoutHostsTheRanksGoToTheAllocation() {
    Launch launch =
        Launch.muster("run", "-n", "3", "--dry-run")
            .env("LSB_MCPU_HOSTS", "node1 1 node2 2")
            .finish(0);

    assertThat(launch.stdout()).isEqualTo("0 node1\n1 node2\n2 node2\n");
  }
}
