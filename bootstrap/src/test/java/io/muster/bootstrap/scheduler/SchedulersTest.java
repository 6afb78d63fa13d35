package io.muster.bootstrap.scheduler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.JobFailedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SchedulersTest {
  private static final String SECRET = "0123456789abcdef0123456789abcdef";
  private static final String STEP =
      "SLURM_JOB_ID=812 SLURM_STEP_ID=0 SLURM_PROCID=2 SLURM_NTASKS=16 SLURM_STEP_NUM_TASKS=4 SLURM_JOB_NODELIST=c[01-09] SLURM_STEP_NODELIST=c[07-08] ";
  private static final String MPIRUN =
      "OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=3 OMPI_COMM_WORLD_LOCAL_SIZE=3 PMIX_NAMESPACE=prterun-c01-77@1 ";
  private static final String OWN =
      "MUSTER_COORDINATOR=head:7000 MUSTER_JVMS=5 MUSTER_SECRET=" + SECRET + " ";

  @TempDir Path home;

  /** Later settings replace earlier ones, as in a shell. */
  private Optional<ScheduledProcess> detect(String settings) {
    Map<String, String> env = new HashMap<>(Map.of("HOME", home.toString()));
    Matcher setting = Pattern.compile("(\\w+)=(\\S*)").matcher(settings);
    while (setting.find()) {
      env.put(setting.group(1), setting.group(2).replace("~", home.toString()));
    }
    return Schedulers.detect(env);
  }

  private static List<Object> place(ScheduledProcess process) {
    return List.of(
        process.source(), process.coordinator(), process.index(), process.jvms(), process.secret());
  }

  private ScheduledProcess enrol(String settings) {
    return detect(settings).orElseThrow();
  }

  @Test
  void aProcessOnItsOwnIsNotEnrolledAndWritesNothing() {
    for (String settings :
        List.of(
            "",
            "MUSTER_SECRET=" + SECRET,
            "SLURM_JOB_ID=812 SLURM_PROCID=0 SLURM_NTASKS=4",
            STEP + "SLURM_STEP_ID=4294967290",
            STEP + "SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1",
            STEP + "MUSTER_JVMS=1",
            "PMI_RANK=0 PMI_SIZE=1",
            "MUSTER_JVMS=1 MUSTER_INDEX=0")) {
      assertThat(detect(settings)).as(settings).isEmpty();
    }
    assertThat(home).isEmptyDirectory();
  }

  @Test
  void aSlurmStepMeetsOnItsFirstHost() {
    ScheduledProcess two = enrol(STEP);
    assertThat(two.toString()).matches("JVM 2 of 4 under Slurm, coordinator c07:2\\d{4}");
    assertThat(enrol(STEP + "SLURM_PROCID=0 PMI_RANK=0 PMI_SIZE=4"))
        .extracting(SchedulersTest::place)
        .isEqualTo(List.of("Slurm", two.coordinator(), 0, 4, two.secret()));
    assertThat(enrol(STEP + "SLURM_STEP_NODELIST=c07").coordinator()).startsWith("127.0.0.1:");
  }

  @Test
  void otherStepsAndJobsGetOtherPortsAndSecrets() {
    List<ScheduledProcess> all =
        List.of(enrol(STEP), enrol(STEP + "SLURM_STEP_ID=1"), enrol(STEP + "SLURM_JOB_ID=813"));
    assertThat(all).extracting(ScheduledProcess::coordinator).doesNotHaveDuplicates();
    assertThat(all)
        .extracting(ScheduledProcess::secret)
        .doesNotHaveDuplicates()
        .doesNotContain(enrol(STEP + "HOME=~/other").secret());
  }

  @Test
  void mpirunInsideAnAllocationIsMpirun() {
    assertThat(enrol(STEP + MPIRUN)).isEqualTo(enrol(MPIRUN));
    assertThat(enrol(MPIRUN).toString())
        .startsWith("JVM 1 of 3 under mpirun, coordinator 127.0.0.1:");
    assertThat(enrol(STEP + "PMI_RANK=5 PMI_SIZE=6 MPI_LOCALNRANKS=6 PMI_KVSNAME=kvs_9").toString())
        .startsWith("JVM 5 of 6 under mpiexec, coordinator 127.0.0.1:");
  }

  @Test
  void eachOfOurVariablesWinsOnItsOwn() throws IOException {
    ScheduledProcess plain = enrol(STEP);
    assertThat(enrol(STEP + "MUSTER_COORDINATOR=[::1]:9"))
        .extracting(SchedulersTest::place)
        .isEqualTo(List.of("Slurm", "[::1]:9", 2, 4, plain.secret()));
    assertThat(enrol(STEP + "MUSTER_INDEX=3"))
        .extracting(SchedulersTest::place)
        .isEqualTo(List.of("Slurm", plain.coordinator(), 3, 4, plain.secret()));
    assertThat(enrol(STEP + "MUSTER_SECRET=" + SECRET))
        .extracting(SchedulersTest::place)
        .isEqualTo(List.of("Slurm", plain.coordinator(), 2, 4, SECRET));
    Files.writeString(home.resolve("key"), SECRET + "\n");
    assertThat(enrol(STEP + "MUSTER_SECRET_FILE=~/key").secret()).isEqualTo(SECRET);
    assertThat(enrol(STEP + OWN).jvms()).isEqualTo(5);
  }

  @Test
  void anIndexedJobSuppliesTheIndex() {
    ScheduledProcess pod = enrol(OWN + "JOB_COMPLETION_INDEX=4");
    assertThat(pod)
        .extracting(SchedulersTest::place)
        .isEqualTo(List.of("Kubernetes", "head:7000", 4, 5, SECRET));
    assertThat(pod.toString()).doesNotContain(SECRET);
  }

  @Test
  void whatCannotBeKnownOrIsWrongNamesItsVariable() {
    Map.ofEntries(
            Map.entry("JOB_COMPLETION_INDEX=0", "MUSTER_JVMS"),
            Map.entry("JOB_COMPLETION_INDEX=0 MUSTER_JVMS=2", "MUSTER_COORDINATOR"),
            Map.entry(OWN + "JOB_COMPLETION_INDEX=0 MUSTER_SECRET=", "MUSTER_SECRET"),
            Map.entry(MPIRUN + "OMPI_COMM_WORLD_LOCAL_SIZE=2", "MUSTER_COORDINATOR"),
            Map.entry(STEP + "MUSTER_JVMS=8", "MUSTER_COORDINATOR"),
            Map.entry(OWN, "MUSTER_INDEX"),
            Map.entry(OWN + "MUSTER_INDEX=5", "from 0 to 4"),
            Map.entry(OWN + "MUSTER_INDEX=-1", "MUSTER_INDEX must be a whole number"),
            Map.entry(STEP + "MUSTER_COORDINATOR=head", "HOST:PORT"),
            Map.entry(STEP + "MUSTER_COORDINATOR=head:70000", "65535"),
            Map.entry(STEP + "MUSTER_SECRET=short", "MUSTER_SECRET holds 5"),
            Map.entry(STEP + "MUSTER_SECRET_FILE=~/" + SECRET, "MUSTER_SECRET_FILE"),
            Map.entry(STEP + OWN + "MUSTER_SECRET_FILE=~/key", "Keep one"),
            Map.entry(STEP + "HOME=?", "MUSTER_SECRET_FILE"))
        .forEach(
            (settings, advice) ->
                assertThatIllegalStateException()
                    .as(settings)
                    .isThrownBy(() -> detect(settings))
                    .withMessageContaining(advice)
                    .withMessageNotContaining(SECRET));
  }

  @Test
  void racingProcessesAgreeOnOnePrivateKey() throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(8);
    try {
      for (int round = 0; round < 10; round++) {
        String settings = STEP + "HOME=~/" + round;
        Callable<String> secret = () -> enrol(settings).secret();
        for (Future<String> each : threads.invokeAll(Collections.nCopies(8, secret))) {
          assertThat(each.get()).isEqualTo(secret.call());
        }
      }
    } finally {
      threads.shutdownNow();
    }
    Path folder = home.resolve("0/.muster");
    assertThat(folder.toFile().list()).containsExactly("secret");
    assertThat(Files.getPosixFilePermissions(folder.resolve("secret")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Test
  void aKeyThatOthersCanReadIsRefused() throws IOException {
    enrol(STEP);
    Files.setPosixFilePermissions(
        home.resolve(".muster/secret"), PosixFilePermissions.fromString("rw-r-----"));
    assertThatIllegalStateException()
        .isThrownBy(() -> detect(STEP))
        .withMessageContaining("open to other users");
  }

  @Test
  void aProgramTypedAtSlurmsTerminalRunsAloneButATaskOfAStepDoesNot() {
    String terminal = STEP + "SLURM_PTY_PORT=40111 ";
    assertThat(detect(terminal)).isEmpty();
    assertThat(enrol(terminal + "SLURM_TASK_PID=" + ProcessHandle.current().pid()).jvms())
        .isEqualTo(4);
    assertThat(enrol(terminal + MPIRUN).jvms()).isEqualTo(3);
  }

  @Test
  void aFailedJoinNamesTheVariablesThatItWentByButNotTheSecret() {
    ScheduledProcess process = enrol(STEP + "MUSTER_COORDINATOR=head:7000 MUSTER_SECRET=" + SECRET);
    assertThatThrownBy(
            () ->
                process.join(
                    () -> {
                      throw new JobFailedException("JVM 0 did not answer");
                    }))
        .isInstanceOf(JobFailedException.class)
        .hasMessage(
            "JVM 0 did not answer. It went by SLURM_PROCID=2, SLURM_STEP_NUM_TASKS=4, MUSTER_COORDINATOR=head:7000; to run it alone, set MUSTER_JVMS=1");
  }

  @Test
  void theFirstJvmOfAHostWarnsOfHeapsThatCannotFitTogether() {
    String node = STEP + "SLURM_STEP_NUM_TASKS=9 SLURM_STEP_TASKS_PER_NODE=2(x2),5 SLURM_NODEID=2 ";
    long quarter = 250 << 20;
    assertThat(enrol(node + "SLURM_LOCALID=0").heapWarning(quarter, 4 * quarter))
        .get()
        .asString()
        .contains("5 x 250 MiB", "has 1000 MiB", "-Xmx140m");
    assertThat(enrol(node + "SLURM_LOCALID=1").heapWarning(quarter, 4 * quarter)).isEmpty();
    assertThat(enrol(node + "SLURM_LOCALID=0").heapWarning(quarter, 5 * quarter)).isEmpty();
    assertThat(enrol(MPIRUN + "OMPI_COMM_WORLD_LOCAL_RANK=0").heapWarning(quarter, 2 * quarter))
        .get()
        .asString()
        .contains("3 x 250 MiB");
  }
}
