package io.muster.examples.particles;

import io.muster.Program;
import io.muster.Rank;
import io.muster.Resilient;
import io.muster.bootstrap.Muster;
import io.muster.examples.cli.Arguments;
import io.muster.examples.cli.Kills;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Locale;

/**
 * Lets particles settle on a ring, then stirs them until their mean energy converges. With {@code
 * --set muster.checkpoint-dir=DIR} it ends with the same bits however often it is killed, stopped
 * or restarted, on any number of ranks.
 */
public record Particles(
    int count, int settleSteps, Duration checkpointEvery, Kills kills, PrintStream out)
    implements Program {
  private static final String USAGE =
      """
      Usage: muster example [options] particles [--count N] [--settle N] [--checkpoint MILLIS]
                                                [--kill RANK@STEP]...
        --count N            particles (100000)
        --settle N           steps of the first phase (1000)
        --checkpoint MILLIS  time between checkpoints (1000)
        --kill RANK@STEP     end that rank's process at that step, counted over both phases
      """;

  private static final int MAX_SAMPLING_STEPS = 100_000;
  private static final double SETTLING_FRICTION = 0.05;

  public static void main(String[] args) {
    Arguments.read(args, USAGE, Particles::parse).ifPresent(Muster::run);
  }

  static Particles parse(Arguments arguments) {
    int settleSteps = arguments.integer("--settle", 1000, 0, 1_000_000_000);
    return new Particles(
        arguments.integer("--count", 100_000, 1, 100_000_000),
        settleSteps,
        Duration.ofMillis(arguments.integer("--checkpoint", 1000, 1, Integer.MAX_VALUE)),
        Kills.parse(arguments, settleSteps + MAX_SAMPLING_STEPS),
        System.out);
  }

  @Override
  public void run(Rank rank) {
    kills.requireSurvivable(rank.world().size());

    Cloud settled =
        Resilient.from(world -> Cloud.initial(count, world))
            .checkpointEvery(checkpointEvery)
            .onStart((world, cloud) -> cloud.countDensity(world))
            .redistribute(Cloud::redistribute)
            .run(
                rank,
                settleSteps,
                (world, step, cloud) -> {
                  kills.dieIfDue(rank, step);
                  return cloud.step(world, step, SETTLING_FRICTION, 0);
                });

    // A replacement passes here while the others wait further on, so this must not communicate.
    Sampling result =
        Resilient.from(world -> new Sampling(settled.copy()))
            .checkpointEvery(checkpointEvery)
            .onStart((world, sampling) -> sampling.cloud.countDensity(world))
            .until(sampling -> sampling.hasConverged(count))
            .onFinish((world, sampling) -> sampling.checksum = sampling.cloud.checksum(world))
            .redistribute(Sampling::redistribute)
            .run(
                rank,
                MAX_SAMPLING_STEPS,
                (world, step, sampling) -> {
                  kills.dieIfDue(rank, settleSteps + step);
                  return sampling.step(world, settleSteps + step);
                });

    if (rank.world().rank() == 0) {
      out.printf(
          Locale.ROOT,
          "mean energy %.6f %s after %s steps%n",
          result.mean,
          result.hasConverged(count) ? "converged" : "has not converged",
          result.steps);
      out.printf(Locale.ROOT, "checksum %016x%n", result.checksum);
    }
  }
}
