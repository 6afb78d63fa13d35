package io.muster.bootstrap.scheduler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.muster.bootstrap.hosts.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AllocatedHostsTest {
  private static final String SLURM =
      "SLURM_JOB_NODELIST=c[1-3];SLURM_JOB_CPUS_PER_NODE=4(x2),2;SLURM_TASKS_PER_NODE=2(x2),1;";
  private static final String STEP = "SLURM_PROCID=0;SLURM_STEP_ID=0;SLURM_STEP_NUM_TASKS=5;";

  @TempDir Path folder;

  private static Allocation on(String host, String variables) {
    Map<String, String> env = new HashMap<>();
    for (String variable : variables.split(";", -1)) {
      String[] parts = variable.split("=", 2);
      env.put(parts[0], parts[parts.length - 1]);
    }
    return new Allocation(env, host);
  }

  private static String place(String host, String variables, int ranks) {
    return on(host, variables)
        .place(ranks)
        .map(hosts -> hosts.stream().map(Host::name).collect(Collectors.joining(" ")))
        .orElse("here");
  }

  @Test
  void ranksLeaveThisHostOnlyWhenTheyOutnumberItsShare() {
    assertThat(place("c1", "", 5)).isEqualTo("here");
    assertThat(place("c1", SLURM, 2)).isEqualTo("here");
    assertThat(place("c1", SLURM, 5)).isEqualTo("c1 c1 c2 c2 c3");
    assertThat(place("c1", SLURM, 7)).isEqualTo("c1 c1 c1 c2 c2 c2 c3");
    assertThat(place("login", SLURM, 1)).isEqualTo("c1");
    assertThat(place("c1", "SLURM_JOB_NODELIST=c1;SLURM_JOB_CPUS_PER_NODE=2", 8)).isEqualTo("here");
  }

  @Test
  void thisHostIsKnownWithOrWithoutItsDomainAndByItsNameInSlurm() {
    assertThat(place("c1.site", SLURM, 3)).isEqualTo("c1.site c1.site c2");
    assertThat(place("c", SLURM, 1)).isEqualTo("c1");
    assertThat(place("box", SLURM + "SLURMD_NODENAME=c2", 3)).isEqualTo("c1 c1 box");
  }

  @Test
  void oneOfAStepsTasksKeepsToItsHostButItsTerminalHasTheWholeAllocation() {
    assertThat(place("c1", SLURM + STEP, 5)).isEqualTo("here");
    assertThat(place("c1", SLURM + STEP + "SLURM_PTY_PORT=40111", 5)).isEqualTo("c1 c1 c1 c1 c2");
    assertThat(on("c1", SLURM).slurmCpus()).isEqualTo(Map.of("c1", 4, "c2", 4, "c3", 2));
  }

  @Test
  void pbsLsfAndGridEngineAreRead() throws IOException {
    Path pbs = Files.writeString(folder.resolve("pbs"), "a.site\nb\nb\n");
    Path sge =
        Files.writeString(folder.resolve("sge"), "a 1 all.q@a UNDEFINED\nb 2 all.q@b UNDEFINED\n");
    for (String variables :
        List.of("PBS_NODEFILE=" + pbs, "PE_HOSTFILE=" + sge, "LSB_MCPU_HOSTS=a 1 b 2 ")) {
      assertThat(place("a", variables, 3)).as(variables).isEqualTo("a b b");
      assertThat(on("a", variables).slurmCpus()).isEmpty();
    }
  }

  @Test
  void aVariableThatCannotBeReadIsNamed() {
    Map.of(
            "PBS_NODEFILE=" + folder.resolve("gone"),
            "PBS_NODEFILE",
            "LSB_MCPU_HOSTS=a b",
            "LSB_MCPU_HOSTS",
            SLURM + "SLURM_TASKS_PER_NODE=2",
            "1 counts for 3 nodes",
            SLURM + "SLURM_TASKS_PER_NODE=2x3",
            "SLURM_TASKS_PER_NODE")
        .forEach(
            (variables, cause) ->
                assertThatIllegalArgumentException()
                    .isThrownBy(() -> place("a", variables, 2))
                    .withMessageContainingAll(cause, "--hosts"));
  }
}
