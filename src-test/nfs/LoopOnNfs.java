import io.muster.Job;
import io.muster.MusterException;
import io.muster.Op;
import io.muster.Rank;
import io.muster.Resilient;
import io.muster.bootstrap.Muster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Starts a loop three times with one checkpoint folder, each time on another client. The first job
 * fails, the second resumes and finishes it, and the third must start afresh.
 */
final class LoopOnNfs {
  private static final int RANKS = 3;
  private static final int STEPS = 30;
  private static final int EVERY = 10;
  private static final int NEVER = -1;

  private final AtomicLong firstStep = new AtomicLong(Long.MAX_VALUE);
  private final Set<Long> totals = ConcurrentHashMap.newKeySet();
  private final long failingStep;

  private LoopOnNfs(long failingStep) {
    this.failingStep = failingStep;
  }

  static boolean resumesAndThenStartsAfresh(String version) {
    List<Path> folders =
        List.of("0", "1", "2").stream()
            .map(client -> Path.of("/mnt", version, client, "saved-" + version))
            .toList();
    // Every client first learns that there is no such folder.
    boolean absent = folders.stream().allMatch(Files::notExists);
    Set<Long> total = Set.of((long) RANKS * STEPS * (STEPS - 1) / 2);
    return absent
        && new LoopOnNfs(2 * EVERY + 5).runs(folders.get(0), 0, Set.of())
        && Files.notExists(folders.get(2).resolve("muster.finished"))
        && new LoopOnNfs(NEVER).runs(folders.get(1), 2 * EVERY, total)
        && new LoopOnNfs(NEVER).runs(folders.get(2), 0, total);
  }

  private boolean runs(Path folder, long expectedFirstStep, Set<Long> expectedTotals) {
    try (Job job =
        Muster.builder().ranks(RANKS).set("muster.checkpoint-dir", folder.toString()).start()) {
      job.run(rank -> totals.add(loop(rank)));
    } catch (MusterException e) {
      System.out.println(folder + ": " + e.getMessage());
    }
    System.out.printf("%s: began at step %s, and returned %s%n", folder, firstStep, totals);
    return firstStep.get() == expectedFirstStep && totals.equals(expectedTotals);
  }

  /** The hook makes the steps wait until each checkpoint is on the disk. */
  private long loop(Rank rank) {
    return Resilient.from(world -> 0L)
        .name("sum")
        .checkpointEvery(EVERY)
        .onCheckpoint((world, sum) -> {})
        .run(
            rank,
            STEPS,
            (world, step, sum) -> {
              firstStep.accumulateAndGet(step, Math::min);
              if (step == failingStep) {
                throw new IllegalStateException("this job is meant to fail");
              }
              return sum + world.allReduce(step, Op.SUM);
            });
  }
}
