package io.muster.test.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Resilient;
import io.muster.bootstrap.Muster;
import io.muster.test.launch.Commands;
import io.muster.test.launch.Launch;
import io.muster.test.launch.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A Slurm of two nodes, whose daemons run on the hosts of a {@link Network} and end with them. */
@Tag("slurm")
class SlurmTest {
  @TempDir static Path folder;
  private static Network network;
  private static final List<Process> DAEMONS = new ArrayList<>();

  @BeforeAll
  static void boot() throws IOException {
    network = Network.create(folder);
    Files.writeString(
        folder.resolve("slurm.conf"),
        """
        ClusterName=test
        SlurmctldHost=head(%2$s)
        # A requeued job is held back for as long as a credential lasts.
        AuthInfo=socket=%1$s/munge.socket,cred_expire=15
        SchedulerParameters=sched_interval=2
        StateSaveLocation=%1$s/state
        SlurmdSpoolDir=/run/slurmd
        SlurmdParameters=config_overrides
        ProctrackType=proctrack/linuxproc
        SelectType=select/cons_tres
        SelectTypeParameters=CR_CPU
        MailProg=/bin/true
        KillOnBadExit=1
        NodeName=h1 NodeAddr=%3$s CPUs=2
        NodeName=h2 NodeAddr=%4$s CPUs=2
        PartitionName=all Nodes=ALL Default=YES
        """
            .formatted(
                folder,
                Network.address(Network.HEAD),
                Network.address("h1"),
                Network.address("h2")));
    network.shell(Network.HEAD, "chmod 755 .; mkdir state; mungekey --keyfile=munge.key");
    daemon(
        Network.HEAD,
        "munged -F --socket=$PWD/munge.socket --key-file=$PWD/munge.key --pid-file=/run/munged.pid --seed-file=/run/munged.seed");
    assertThat(Commands.eventually(() -> Files.exists(folder.resolve("munge.socket")))).isTrue();
    daemon(Network.HEAD, "slurmctld -D");
    daemon("h1", "slurmd -D");
    daemon("h2", "slurmd -D");
    String idle = "SLURM_CONF=$PWD/slurm.conf sinfo -ht idle -o %N%t || true";
    assertThat(Commands.eventually(() -> network.shell(Network.HEAD, idle).equals("h[1-2]idle\n")))
        .as("both nodes are idle")
        .isTrue();
  }

  private static void daemon(String host, String line) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(new ArrayList<>(network.on(host)))
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("daemon-" + DAEMONS.size() + ".log").toFile());
    builder.command().addAll(List.of("sh", "-c", "exec " + line));
    builder.environment().put("SLURM_CONF", folder + "/slurm.conf");
    DAEMONS.add(builder.start());
  }

  @AfterAll
  static void shutDown() {
    network.close();
    DAEMONS.forEach(Process::destroyForcibly);
  }

  private static Launch start(Launch.Builder command, String... wrapper) {
    return command
        .under(network.on(Network.HEAD))
        .under(List.of(wrapper))
        .env("SLURM_CONF", folder + "/slurm.conf")
        .env("HOME", folder.toString())
        .start();
  }

  @Test
  void aLaunchInAnAllocationReachesItsNodesBySrunAndSurvivesAKill() {
    Launch.Builder job =
        Launch.run(KilledRank.class, "-n", "4", "--set=muster.shared-memory-dir=/dev/shm");
    try (Launch launch = start(job, "salloc", "--quiet", "-N2", "-n4")) {
      launch.assertExit(0);

      assertThat(launch.stdout()).matches("hosts \\[h1, h1, h2, h2] step \\d+\n(survivors 3\n){3}");
      // The nodes share a cache, so one may wait for the other's class archive.
      assertThat(launch.stderr())
          .matches("(muster: waiting .*\n)?muster: rank 3 on h2 was killed by signal 9\n");
    }
  }

  @Test
  void aLaunchBySrunShowsNothingOnTheNetworkWhereSrunItselfDoes() throws IOException {
    Function<Launch.Builder, Launch> inAllocation =
        job ->
            start(
                // The nodes have none of the jars in this cache.
                job.env("MUSTER_CACHE", folder + "/cache"), "salloc", "--quiet", "-N2", "-n2");

    String launched = network.capture(() -> Marked.launch(inAllocation, "-n", "2"));
    String bare =
        network.capture(
            () -> {
              try (Launch job = start(Launch.java(Marked.class), "srun", "-N2", "-n2")) {
                job.assertExit(0);
              }
            });

    assertThat(Marked.foundIn(launched)).isEmpty();
    assertThat(Pattern.compile("(?<![0-9a-f])[0-9a-f]{64}\n").matcher(launched).find())
        .as("the capture holds a line like the secret's")
        .isFalse();
    assertThat(Marked.foundIn(bare)).containsExactly(Marked.OUTPUT, Marked.ERROR);
  }

  @Test
  void inputReachesRankZeroBySrunAndAKilledLauncherLeavesNoJvm() {
    try (Launch launch =
        start(
            Launch.run(Programs.Waiter.class, "-n", "2"),
            "salloc",
            "--quiet",
            "-N2",
            "-n2",
            "sh",
            "-c",
            "\"$@\" && exec \"$@\"",
            "sh")) {
      launch.awaitLine("ready");
      launch.type("go");
      launch.awaitLine("sum 1");
      launch.awaitLine("ready");
      // The process that was started is nsenter, then comes salloc, and then the launcher.
      ProcessHandle.of(launch.pid())
          .orElseThrow()
          .children()
          .flatMap(ProcessHandle::children)
          .forEach(ProcessHandle::destroyForcibly);

      launch.awaitExit();
      launch.await("left a process behind", () -> launch.processes().isEmpty());
    }
  }

  @Test
  void theRecipeForSrunKeepsTheSurvivorsOfAKillAndHeapsThatCannotFitAreWarnedOf() {
    Launch.Builder job =
        Launch.java(KilledRank.class, "-XX:TieredStopAtLevel=1", "-XX:MaxRAMPercentage=60");
    try (Launch launch = start(job, "srun", "--no-kill", "-K0", "-N2", "-n4")) {
      launch.assertExit(137);

      assertThat(launch.stdout().lines()).filteredOn("survivors 3"::equals).hasSize(3);
      assertThat(launch.stderr().lines())
          .filteredOn(line -> line.contains("heaps here may grow to 2 x"))
          .hasSize(2);
    }
  }

  @Test
  void aProgramInSrunsTerminalRunsAloneAndAStepStartedFromThereIsOneJob() throws IOException {
    // As an interactive shell does, it ends at once in the tasks that have no terminal.
    Path shell =
        Files.writeString(
            folder.resolve("shell"),
            "[ -t 0 ] || exit 0\n\"$@\" typed\nsrun --overlap -n2 \"$@\" step </dev/null\n");
    String terminal =
        "printf '%q ' srun -n2 --pty bash "
            + shell
            + " \"$@\" >line; exec script -qec 'bash line' /dev/null";
    try (Launch launch = start(Launch.java(Programs.Echo.class), "bash", "-c", terminal, "bash")) {
      launch.assertExit(0);

      assertThat(launch.stdout().lines().filter(line -> line.contains("[")))
          .containsExactlyInAnyOrder("0 [typed]", "0 [step]", "1 [step]");
    }
  }

  /** Steps until it is stopped, and ends at once after a restart. */
  static final class Solver {
    public static void main(String[] args) {
      Muster.run(
          rank -> {
            AtomicLong first = new AtomicLong();
            Resilient.from(world -> 0L)
                .onStart((world, count) -> first.set(count))
                .until(count -> first.get() > 0)
                .run(
                    rank,
                    Long.MAX_VALUE,
                    (world, step, count) -> {
                      if (step == 3 && rank.id() == 0) {
                        System.out.println("ready in job " + System.getenv("SLURM_JOB_ID"));
                      }
                      Thread.sleep(100);
                      return count + 1;
                    });
            System.out.println("finished from step " + first);
          });
    }
  }

  private static String slurm(String command) {
    return network.shell(Network.HEAD, "export SLURM_CONF=$PWD/slurm.conf HOME=$PWD; " + command);
  }

  /** Waits until a batch job's output has a match, and returns its first group. */
  private static String awaitOutput(String file, String regex) {
    Pattern pattern = Pattern.compile(regex);
    Commands.eventually(() -> pattern.matcher(slurm("cat " + file + " || true")).find());
    String output = slurm("cat " + file);
    assertThat(output).containsPattern(pattern);
    return pattern.matcher(output).results().findFirst().orElseThrow().group(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "scancel --signal=USR1 ",
        "scancel --full --signal=TERM ",
        "scontrol update EndTime=now+1 JobId="
      })
  void aSignalOrTheTimeLimitMakesALaunchInABatchJobSaveThePresentStep(
      String command, @TempDir Path own) throws IOException {
    Path script = Files.writeString(own.resolve("job.sh"), "#!/bin/sh\nexec \"$@\"\n");
    String output = own + "/output";
    Launch.Builder job =
        Launch.run(Solver.class, "-n", "2", "--set=muster.checkpoint-dir=" + own + "/saved");
    try (Launch launch =
        start(
            job, "sbatch", "--wait", "--time=10", "-o", output, "-N2", "-n2", script.toString())) {
      slurm(command + awaitOutput(output, "ready in job (\\d+)"));

      launch.assertExit(75);
      assertThat(Long.parseLong(awaitOutput(output, "stopped at step (\\d+)"))).isGreaterThan(3);
      assertThat(Path.of(output)).content().doesNotContain("lost");
    }
  }

  @Test
  void theManualsScriptSavesAtItsWarningQueuesItselfAndGoesOn() throws IOException {
    String page = Files.readString(Path.of("../docs/checkpoints.md"));
    int from = page.indexOf("#!/bin/sh\n#SBATCH");
    Files.writeString(
        folder.resolve("requeue.sh"),
        page.substring(from, page.indexOf("```", from))
            .replace(" Solver", " '" + Solver.class.getName() + "'"));
    String job =
        slurm(
                "PATH='%s/bin':$PATH CLASSPATH='%s:%s' sbatch --parsable -N2 -n2 -o requeue.out requeue.sh"
                    .formatted(
                        System.getProperty("java.home"),
                        Launch.classPath(true),
                        Launch.classPath(false)))
            .strip();
    awaitOutput("requeue.out", "(ready)");

    // That puts the limit within the script's three minutes of warning.
    slurm("scontrol update TimeLimit=3 JobId=" + job);
    String step = awaitOutput("requeue.out", "stopped at step (\\d+)");
    slurm("scontrol update TimeLimit=60 JobId=" + job);

    assertThat(awaitOutput("requeue.out", "finished from step (\\d+)")).isEqualTo(step);
  }
}
