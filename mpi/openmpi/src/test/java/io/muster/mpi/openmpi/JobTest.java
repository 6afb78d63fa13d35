package io.muster.mpi.openmpi;

import static io.muster.mpi.openmpi.Checks.WORLD;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import mpi.MPI;
import mpi.MPIException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs programs on real JVMs, since the package keeps its rank in static fields. */
class JobTest {
  @TempDir Path folder;

  private record Outcome(int status, String output) {}

  private Outcome run(Class<?> main, int ranks) throws IOException, InterruptedException {
    Path output = folder.resolve("output");
    String quickStart = "-XX:TieredStopAtLevel=1";
    ProcessBuilder command =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            quickStart,
            "-cp",
            System.getProperty("java.class.path"),
            "io.muster.bootstrap.cli.Main",
            "run",
            "-n",
            "" + ranks,
            "--oversubscribe",
            "--timeout",
            "120s",
            "-J" + quickStart,
            "-cp",
            "target/test-classes",
            main.getName(),
            folder.toString());
    command.environment().put("MUSTER_CACHE", folder.resolve("cache").toString());
    Process launcher = command.redirectErrorStream(true).redirectOutput(output.toFile()).start();
    try {
      return new Outcome(launcher.waitFor(), Files.readString(output));
    } finally {
      launcher.destroy();
    }
  }

  @Test
  void callsGiveWhatTheStandardSays() throws Exception {
    Outcome job = run(Everything.class, 5);
    assertThat(job.status).as(job.output).isZero();
    assertThat(job.output.lines().filter(line -> line.endsWith(" passed"))).hasSize(5);
  }

  @Test
  void anErrorEndsTheJobEvenIfTheProgramWouldCatchIt() throws Exception {
    Outcome job = run(WrongRank.class, 2);
    assertThat(job.status).as(job.output).isEqualTo(MPI.ERR_RANK);
    assertThat(job.output)
        .containsPattern("MPI_ERR_RANK in Comm.send at .*JobTest.java:\\d+.* has no rank 2")
        .doesNotContain("went on");
  }

  @Test
  void aDeadlockNamesEachCallAndItsLine() throws Exception {
    Outcome job = run(Stuck.class, 2);
    assertThat(job.status).isNotZero();
    assertThat(job.output)
        .containsIgnoringCase("deadlock")
        .contains("Comm.recv", "MPI.Finalize", "JobTest.java");
  }

  public static final class WrongRank {
    private WrongRank() {}

    public static void main(String[] args) throws MPIException {
      MPI.Init(args);
      try {
        WORLD.send(new int[1], 1, MPI.INT, WORLD.getRank() + 1, 0);
        WORLD.barrier();
      } catch (MPIException e) {
        System.out.println("went on");
      }
    }
  }

  public static final class Stuck {
    private Stuck() {}

    public static void main(String[] args) throws MPIException {
      MPI.Init(args);
      if (WORLD.getRank() == 0) {
        WORLD.recv(new int[1], 1, MPI.INT, 1, 0);
      }
      MPI.Finalize();
    }
  }
}
