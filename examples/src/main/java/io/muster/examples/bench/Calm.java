package io.muster.examples.bench;

import java.time.Duration;
import java.util.List;

/**
 * Waits for a job's JVMs to finish starting, which would otherwise be timed with the first case.
 */
final class Calm {
  /** The JVMs begin to form their cluster 1.5 s into the job, and may be idle until then. */
  private static final long LEAST_MILLIS = 2000;

  private static final long STEP_MILLIS = 250;

  private Calm() {}

  /** Returns once this JVM and those started beside it use little CPU, or at the limit. */
  static void await(long limitNanos) throws InterruptedException {
    long start = System.nanoTime();
    Thread.sleep(Math.min(LEAST_MILLIS, limitNanos / 1_000_000));
    ProcessHandle self = ProcessHandle.current();
    List<ProcessHandle> jvms =
        self.parent().map(it -> it.children().toList()).orElse(List.of(self));
    for (int calmSteps = 0; calmSteps < 3 && System.nanoTime() - start < limitNanos; ) {
      long before = cpuMillis(jvms);
      Thread.sleep(STEP_MILLIS);
      calmSteps = cpuMillis(jvms) - before > STEP_MILLIS / 3 ? 0 : calmSteps + 1;
    }
  }

  private static long cpuMillis(List<ProcessHandle> processes) {
    return processes.stream()
        .mapToLong(it -> it.info().totalCpuDuration().orElse(Duration.ZERO).toMillis())
        .sum();
  }
}
