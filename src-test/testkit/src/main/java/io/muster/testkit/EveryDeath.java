package io.muster.testkit;

import io.muster.DeadlockException;
import io.muster.JobFailedException;
import io.muster.Task;
import io.muster.runtime.run.Whereabouts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Calls a task once for each point at which a rank can die, each time in a fresh kit. */
final class EveryDeath {
  /** Bounds the list of the undisturbed run's calls. */
  private static final int MAX_CALLS = 10_000_000;

  private final Function<FaultSchedule.Observer, MusterTestKit> kits;
  private final Task<?> task;
  private final Map<Integer, List<String>> callsByRank = new TreeMap<>();
  private long calls;

  private record Point(int rank, String call, int nth) {}

  EveryDeath(Function<FaultSchedule.Observer, MusterTestKit> kits, Task<?> task) {
    this.kits = kits;
    this.task = task;
  }

  void verify(int maxDeaths, long seed) {
    Object expected;
    try (MusterTestKit kit = kits.apply(this::record)) {
      expected = kit.call(task).get(0);
    }
    if (calls == 0 || calls > MAX_CALLS) {
      throw new IllegalArgumentException(
          "the task makes %d communicating calls, but it must make 1 to %d"
              .formatted(calls, MAX_CALLS));
    }
    List<Point> points = sample(maxDeaths, seed);
    if (points.size() < calls) {
      System.err.printf(
          "verifyEveryDeath: tries a sample of %d of the %d points, drawn with seed %d%n",
          points.size(), calls, seed);
    }
    int unreached = 0;
    for (Point point : points) {
      unreached += survive(point, expected) ? 0 : 1;
    }
    if (unreached > 0) {
      System.err.printf(
          "verifyEveryDeath: %d of %d points were not reached again, as the task's calls vary%n",
          unreached, points.size());
    }
  }

  private void record(int rank, String call) {
    if (++calls <= MAX_CALLS) {
      callsByRank.computeIfAbsent(rank, first -> new ArrayList<>()).add(call);
    }
  }

  /** Returns the points by rank, and for each rank in the order of its calls. */
  private List<Point> sample(int maxDeaths, long seed) {
    Set<Integer> chosen =
        new Random(seed)
            .ints(0, (int) calls)
            .distinct()
            .limit(Math.min(maxDeaths, calls))
            .boxed()
            .collect(Collectors.toSet());
    List<Point> points = new ArrayList<>();
    int position = 0;
    for (Map.Entry<Integer, List<String>> rank : callsByRank.entrySet()) {
      Map<String, Integer> counts = new HashMap<>();
      for (String call : rank.getValue()) {
        int nth = counts.merge(call, 1, Integer::sum);
        if (chosen.contains(position++)) {
          points.add(new Point(rank.getKey(), call, nth));
        }
      }
    }
    return points;
  }

  /** Tells whether the rank got as far as that point. */
  private boolean survive(Point point, @Nullable Object expected) {
    MusterTestKit kit = kits.apply((rank, call) -> {});
    try {
      FaultSchedule.Trigger death =
          ((KitFault) kit.kill(point.rank())).set(false, point.rank(), point.call(), point.nth());
      List<?> results;
      try {
        results = kit.call(task);
      } catch (JobFailedException | AssertionError e) {
        boolean stuck = e.getCause() instanceof DeadlockException;
        throw report(point, death, (stuck ? "the job hangs: " : "") + e.getMessage(), e);
      }
      if (results.isEmpty()) {
        throw report(point, death, "no rank returned a result", null);
      } else if (!Objects.deepEquals(results.get(0), expected)) {
        String change =
            "the answer is %s instead of %s".formatted(show(results.get(0)), show(expected));
        throw report(point, death, change, null);
      }
      return death.where() != null;
    } finally {
      kit.stop();
    }
  }

  private static AssertionError report(
      Point point, FaultSchedule.Trigger death, String outcome, @Nullable Throwable cause) {
    Whereabouts where = death.where();
    if (where == null) {
      return new AssertionError(
          "the task does not repeat itself, even with no death: " + outcome, cause);
    }
    String when =
        where.call().isEmpty()
            ? "before its call %d of %s".formatted(point.nth(), point.call())
            : "inside " + where.call();
    return new AssertionError(
        "the task does not survive the death of rank %d %s\n    at %s\nto replay it: %s\n%s"
            .formatted(point.rank(), when, where.line(), death, outcome),
        cause);
  }

  private static String show(@Nullable Object value) {
    String inBrackets = Arrays.deepToString(new Object[] {value});
    return inBrackets.substring(1, inBrackets.length() - 1);
  }
}
