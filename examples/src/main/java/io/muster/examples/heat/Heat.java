package io.muster.examples.heat;

import io.muster.Communicator;
import io.muster.Op;
import io.muster.Program;
import io.muster.Rank;
import io.muster.Resilient;
import io.muster.bootstrap.Muster;
import io.muster.examples.cli.Arguments;
import io.muster.examples.cli.Kills;
import io.muster.examples.cli.UsageException;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;

/**
 * Lets heat spread through a plate, and ends with the same bits whichever ranks die on the way.
 * There is no recovery code here: {@link Resilient} checkpoints each rank's {@link Strip}, replaces
 * the dead and rolls everyone back.
 */
public record Heat(
    int size, int steps, int checkpointEvery, Kills kills, Optional<Path> png, PrintStream out)
    implements Program {
  private static final String USAGE =
      """
      Usage: muster example [options] heat [--size N] [--steps N] [--checkpoint N]
                                           [--kill RANK@STEP]... [--png FILE]
        --size N          cells along each edge of the plate (512)
        --steps N         time steps (1000)
        --checkpoint N    steps between checkpoints (100)
        --kill RANK@STEP  end that rank's process when it reaches that step
        --png FILE        draw the result
      """;

  /** What is checkpointed. The whole plate's checksum is filled in at the end. */
  private record Progress(Strip strip, long[] checksum) {}

  public static void main(String[] args) {
    Arguments.read(args, USAGE, Heat::parse).ifPresent(Muster::run);
  }

  static Heat parse(Arguments arguments) {
    int steps = arguments.integer("--steps", 1000, 1, Integer.MAX_VALUE);
    return new Heat(
        arguments.integer("--size", 512, 1, 32_768),
        steps,
        arguments.integer("--checkpoint", 100, 1, Integer.MAX_VALUE),
        Kills.parse(arguments, steps),
        arguments.text("--png").map(Path::of),
        System.out);
  }

  @Override
  public void run(Rank rank) throws IOException {
    // A replacement starts here while the others wait further on, so this must not communicate.
    checkArguments(rank.world());
    if (rank.isSpawned()) {
      out.println("rank " + rank.world().rank() + " died and was replaced");
    }

    Progress result =
        Resilient.run(
            rank,
            checkpointEvery,
            steps + 1L,
            world -> new Progress(Strip.initial(size, world), new long[1]),
            (world, step, progress) -> {
              kills.dieIfDue(rank, step);
              if (step < steps) {
                progress.strip().step(world);
              } else {
                finish(world, progress);
              }
              return progress;
            });

    if (rank.world().rank() == 0) {
      out.printf(Locale.ROOT, "checksum %016x%n", result.checksum()[0]);
    }
  }

  /** The loop's last step, so that a death here is survived too. */
  private void finish(Communicator world, Progress progress) throws IOException {
    progress.checksum()[0] = world.allReduce(progress.strip().checksum(), Op.SUM);
    if (png.isPresent()) {
      Picture.write(world, progress.strip(), png.get());
    }
  }

  private void checkArguments(Communicator world) {
    if (size < world.size()) {
      throw new UsageException("--size must be at least the number of ranks, " + world.size());
    }
    kills.requireSurvivable(world.size());
    if (world.rank() == 0) {
      png.ifPresent(Arguments::requireWritable);
    }
  }
}
