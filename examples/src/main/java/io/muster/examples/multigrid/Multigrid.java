package io.muster.examples.multigrid;

import io.muster.Communicator;
import io.muster.Grid;
import io.muster.Op;
import io.muster.Program;
import io.muster.Rank;
import io.muster.bootstrap.Muster;
import io.muster.examples.Verdict;
import io.muster.examples.cli.Arguments;
import io.muster.examples.cli.UsageException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * Solves -∇²u = f in the unit cube, with u = 0 on its faces, by multigrid V-cycles. The ranks form
 * a {@link Grid}, and any number of them gets the same bits.
 */
public record Multigrid(int intervals, Optional<Path> npy, PrintStream out) implements Program {
  private static final String USAGE =
      """
      Usage: muster example [options] multigrid [--size N] [--npy FILE]
        --size N    intervals along each edge, a power of two (128)
        --npy FILE  write the solution at the inner points for NumPy, in a folder that all hosts share
      """;

  private static final int CYCLES = 8;

  /** Theory has each cycle of two sweeps down and two up cut the residual about tenfold. */
  private static final double MAX_RATE = 0.15;

  private static final double MAX_ERROR = 1e-7;

  public static void main(String[] args) {
    Arguments.read(args, USAGE, Multigrid::parse).ifPresent(Muster::run);
  }

  static Multigrid parse(Arguments arguments) {
    int size = arguments.integer("--size", 128, 8, 1024);
    Optional<Path> npy = arguments.text("--npy").map(Path::of);
    if (Integer.bitCount(size) != 1) {
      throw new UsageException("--size must be a power of two, not " + size);
    } else if (npy.isPresent() && !npy.get().toString().endsWith(".npy")) {
      throw new UsageException("the name after --npy must end in .npy");
    }
    return new Multigrid(size, npy, System.out);
  }

  @Override
  public void run(Rank rank) {
    Communicator world = rank.world();
    if (world.rank() == 0) {
      npy.ifPresent(Arguments::requireWritable);
    }
    try (Grid grid = world.grid(new int[3], new boolean[3])) {
      List<Level> levels = new ArrayList<>();
      for (int n = intervals; n >= 2; n /= 2) {
        levels.add(new Level(grid, n, intervals));
      }
      Level finest = levels.get(0);
      finest.forEach(
          (x, y, z, at) ->
              finest.f[at] = 8 * (arch(x) * arch(y) + arch(y) * arch(z) + arch(z) * arch(x)));

      double residual = residual(world, finest);
      double worstRate = 0;
      for (int cycle = 1; cycle <= CYCLES; cycle++) {
        VCycle.run(levels);
        double next = residual(world, finest);
        if (world.rank() == 0) {
          out.printf(
              Locale.ROOT,
              "cycle %s: residual %.3e, %.3f of the last%n",
              cycle,
              next,
              next / residual);
        }
        // The first cycle's rate is ignored, since it starts from an unusually smooth error.
        worstRate = cycle == 1 ? 0 : Math.max(worstRate, next / residual);
        residual = next;
      }

      double error =
          largest(world, finest, (x, y, z, at) -> finest.u[at] - arch(x) * arch(y) * arch(z));
      if (world.rank() == 0) {
        out.printf(Locale.ROOT, "largest error %.15e%n", error);
      }
      npy.ifPresent(finest::write);
      Verdict.announce(
          world,
          out,
          worstRate < MAX_RATE && error < MAX_ERROR,
          "a rate below " + MAX_RATE + " and an error below " + MAX_ERROR);
    }
  }

  /**
   * The solution is this in x times this in y times this in z. Second differences of a parabola are
   * exact, so the error falls with the residual instead of stopping at that of the mesh.
   */
  private double arch(int point) {
    double t = (double) point / intervals;
    return 4 * t * (1 - t);
  }

  private static double residual(Communicator world, Level level) {
    VCycle.computeResidual(level);
    return largest(world, level, (x, y, z, at) -> level.r[at]);
  }

  private interface Value {
    double of(int x, int y, int z, int at);
  }

  /** Unlike a sum, a maximum does not depend on the number of ranks. */
  private static double largest(Communicator world, Level level, Value value) {
    double[] largest = {0};
    level.forEach(
        (x, y, z, at) -> largest[0] = Math.max(largest[0], Math.abs(value.of(x, y, z, at))));
    return world.allReduce(largest[0], Op.MAX);
  }
}
