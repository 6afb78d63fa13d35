package io.muster.test.failures;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.Op;
import io.muster.Resilient;
import io.muster.Slice;
import io.muster.bootstrap.Muster;
import io.muster.test.launch.Launch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.MatchResult;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A {@link Resilient} loop in real JVMs, under as many random kills as {@code -Dkills} says. */
@Tag("soak")
@Timeout(value = 3, unit = TimeUnit.HOURS)
class EnduranceTest {
  private static final int KILLS = Integer.getInteger("kills", 30);
  private static final int RANKS = 4;

  @TempDir Path folder;

  private final Random random = new Random(1);

  /** A long run outlasts the system's process ids, and a handle knows its start time too. */
  private final Set<ProcessHandle> killed = new HashSet<>();

  @Test
  void theAnswerIsTheUndisturbedOne() throws IOException {
    Path end = folder.resolve("end");
    try (Launch job =
        Launch.run(HashRing.class, "-n", "" + RANKS, "--set", "muster.checkpoint-dir=" + folder)
            .args(end.toString())
            .start()) {
      while (killed.size() < KILLS) {
        awaitCheckpoint(job);
        killOne(job, Duration.ofMillis(50));
        if (random.nextInt(3) == 0) {
          // It may meet the recovery, the dead rank's keeper, or a newcomer that is starting.
          killOne(job, Duration.ofMillis(800));
        }
      }
      awaitCheckpoint(job);
      Files.createFile(end);

      job.assertExit(0);
      MatchResult result = job.awaitLine("^after (\\d+) steps: (.*)$");
      assertThat(result.group(2)).isEqualTo(undisturbed(Long.parseLong(result.group(1))));
      assertThat(job.stderr().lines().filter(line -> line.contains("killed by signal 9")))
          .hasSameSizeAs(killed);
      System.out.println(killed.size() + " kills, " + result.group());
    }
  }

  /** A loop gives up after three repairs without a checkpoint. */
  private void awaitCheckpoint(Launch job) {
    List<Long> pids;
    do {
      pids =
          Stream.of(job.awaitLine("^steady \\[(.*)]$").group(1).split(", "))
              .map(Long::valueOf)
              .toList();
    } while (spared(pids).size() < RANKS);
  }

  private List<ProcessHandle> spared(List<Long> pids) {
    return pids.stream()
        .flatMap(pid -> ProcessHandle.of(pid).stream())
        .filter(process -> !killed.contains(process))
        .toList();
  }

  private void killOne(Launch job, Duration within) {
    LockSupport.parkNanos(random.nextLong(within.toNanos()));
    List<ProcessHandle> live = spared(job.jvmPids());
    ProcessHandle victim = live.get(random.nextInt(live.size()));
    killed.add(victim);
    victim.destroyForcibly();
  }

  private static String undisturbed(long steps) {
    long[] hashes = LongStream.range(0, RANKS).toArray();
    for (long step = 0; step < steps; step++) {
      long[] old = hashes.clone();
      long sum = LongStream.of(old).sum();
      for (int rank = 0; rank < RANKS; rank++) {
        hashes[rank] = HashRing.next(old[rank], old[(rank + RANKS - 1) % RANKS], sum, step);
      }
    }
    return Arrays.toString(hashes);
  }

  /** Each step mixes a rank's hash with its neighbour's and with the sum of all. */
  public static final class HashRing {
    private static final int CHECKPOINT_STEPS = 20;

    /** Counts from this JVM's last start or rollback. */
    private static int stepsInARow;

    private record State(long steps, long hash) {}

    private HashRing() {}

    public static void main(String[] args) {
      Path end = Path.of(args[0]);
      Muster.run(
          rank -> {
            State last =
                Resilient.<State>from(world -> new State(0, world.rank()))
                    .checkpointEvery(CHECKPOINT_STEPS)
                    .onStart((world, state) -> stepsInARow = 0)
                    .until(state -> Files.exists(end))
                    .run(rank, Integer.MAX_VALUE, HashRing::step);
            List<Long> hashes = rank.world().allGatherObject(last.hash());
            if (rank.world().rank() == 0) {
              System.out.println("after " + last.steps() + " steps: " + hashes);
            }
          });
    }

    private static State step(Communicator world, long step, State state) {
      if (++stepsInARow == 3 * CHECKPOINT_STEPS) {
        List<Long> pids = world.allGatherObject(ProcessHandle.current().pid());
        if (world.rank() == 0) {
          System.out.println("steady " + pids);
        }
      }
      long[] before = {0};
      int size = world.size();
      Event.all(
              world.receiveAsync(Slice.of(before), (world.rank() + size - 1) % size, 0),
              world.sendAsync(Slice.of(new long[] {state.hash()}), (world.rank() + 1) % size, 0))
          .await();
      long sum = world.allReduce(state.hash(), Op.SUM);
      return new State(state.steps() + 1, next(state.hash(), before[0], sum, step));
    }

    static long next(long own, long neighbours, long sum, long step) {
      return new SplittableRandom(31 * (31 * (31 * own + neighbours) + sum) + step).nextLong();
    }
  }
}
