package io.muster.test.compare;

import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Measures what share of a core the processes of a job take while its program does nothing. */
final class IdleTrial {
  /** The compiler is still at work on the start, so these seconds get a row of their own. */
  private static final int FIRST_SECONDS = 2;

  private static final int SECONDS = 20;
  private static final double LIMIT_PERCENT = 0.3;

  private final MusterCommand muster;
  private final Scoreboard board;

  IdleTrial(MusterCommand muster, Scoreboard board) {
    this.muster = muster;
    this.board = board;
  }

  void run() throws IOException, InterruptedException {
    List<String> ampleSeconds = List.of(String.valueOf(3 * SECONDS));
    try (Child job = new Child(muster.program(List.of("-n", "2"), IdleRanks.class, ampleSeconds))) {
      List<ProcessHandle> ranks =
          Arrays.stream(job.awaitLine(IdleRanks.PIDS).split(" ", -1))
              .map(pid -> ProcessHandle.of(Long.parseLong(pid)).orElseThrow(() -> ended(pid)))
              .toList();
      double[] first = percentages(ranks, FIRST_SECONDS);
      Stream<ProcessHandle> others = job.processes().stream().filter(it -> !ranks.contains(it));
      double[] later = percentages(Stream.concat(ranks.stream(), others).toList(), SECONDS);

      add("idle rank JVM, asleep", LIMIT_PERCENT, later[0]);
      add("idle rank JVM, waiting in a barrier", LIMIT_PERCENT, later[1]);
      add(
          "idle rank JVM, first " + FIRST_SECONDS + " s",
          Target.NONE,
          Math.max(first[0], first[1]));
      add(
          "idle job, all but its rank JVMs",
          Target.NONE,
          Arrays.stream(later).skip(ranks.size()).sum());
    }
  }

  private void add(String name, double limit, double percent) {
    board.add(Target.absolute(name, "% of a core", limit), percent);
  }

  private static double[] percentages(List<ProcessHandle> processes, int seconds)
      throws InterruptedException {
    List<Duration> before = processes.stream().map(IdleTrial::cpu).toList();
    long start = System.nanoTime();
    TimeUnit.SECONDS.sleep(seconds);
    long nanos = System.nanoTime() - start;
    double[] percentages = new double[processes.size()];
    Arrays.setAll(
        percentages, i -> 100.0 * cpu(processes.get(i)).minus(before.get(i)).toNanos() / nanos);
    return percentages;
  }

  /** On Linux, the user and system time of all threads from {@code /proc/PID/stat}. */
  private static Duration cpu(ProcessHandle process) {
    return process.info().totalCpuDuration().orElseThrow(() -> ended(process.toString()));
  }

  private static IllegalStateException ended(String pid) {
    return new IllegalStateException("process " + pid + " of the idle job is not running here");
  }
}
