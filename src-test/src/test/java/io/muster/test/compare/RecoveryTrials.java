package io.muster.test.compare;

import java.io.IOException;
import java.util.List;

/** Times recovery from a kill in a job of four ranks, beside one kill under Open MPI's ULFM. */
final class RecoveryTrials {
  private static final int KILLS = 5;
  private static final String COLD = "0";
  private static final String WARM = "3s";

  private final MusterCommand muster;
  private final OpenMpi mpi;
  private final Scoreboard board;

  RecoveryTrials(MusterCommand muster, OpenMpi mpi, Scoreboard board) {
    this.muster = muster;
    this.mpi = mpi;
    this.board = board;
  }

  void shrink() throws IOException, InterruptedException {
    Figures cold = bench("shrink", 0, 1, COLD);
    Figures warm = bench("shrink", 0, KILLS, WARM);
    Figures asleep = bench("shrink-asleep", 0, KILLS, WARM);
    double twin = twinMicros("shrink");
    add("kill to shrunk, a job's first, cold", 2, cold.medianMicros("shrink"), twin);
    add("kill to shrunk, warm", 2, warm.medianMicros("shrink"), twin);
    add("kill to shrunk, warm, slowest of " + KILLS, 2, warm.p99Micros("shrink"), twin);
    add("kill to shrunk, warm, all asleep", 2, asleep.medianMicros("shrink-asleep"), twin);
  }

  /**
   * Only a job's first kill finds the spare ready: each later one follows while the next starts.
   */
  void repair() throws IOException, InterruptedException {
    Figures one = bench("repair", 1, 1, WARM);
    Figures several = bench("repair", 1, KILLS, WARM);
    double twin = twinMicros("repair");
    String name = "kill to repaired, one spare";
    add(name, 0.5, one.medianMicros("repair"), twin);
    add(name + ", " + KILLS + " kills in a row", Target.NONE, several.medianMicros("repair"), twin);
  }

  private void add(String name, double limit, double musterMicros, double twinMicros) {
    board.add(
        Target.ratio(name, "ms", "Open MPI ULFM", limit), musterMicros / 1e3, twinMicros / 1e3);
  }

  private Figures bench(String way, int spares, int kills, String warmUp)
      throws IOException, InterruptedException {
    return muster.bench(
        List.of("-n", "4", "--spares", String.valueOf(spares)),
        List.of("--only", way, "--kills", String.valueOf(kills), "--warmup", warmUp));
  }

  private double twinMicros(String way) throws IOException, InterruptedException {
    // A spawned process reaches the others only over TCP.
    List<String> command =
        mpi.command(4, "self,sm,tcp", List.of("--with-ft", "ulfm"), "recovery", List.of(way));
    try (Child child = new Child(command)) {
      // Once a rank is killed, mpirun fails however well the others recover, or does not end.
      child.awaitLine(way + ",");
      return new Figures(child.output()).medianMicros(way);
    }
  }
}
