package io.muster.testkit;

import io.muster.DeadlockException;
import io.muster.JobFailedException;
import io.muster.RankFailedException;
import io.muster.Task;
import io.muster.runtime.run.Whereabouts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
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

  /** With {@code after}, the point follows the call, and otherwise it comes before it. */
  private record Point(int rank, String call, int nth, boolean after) {
    boolean isEdgeOfTask() {
      return call.equals(FaultSchedule.TASK);
    }
  }

  /** Records how the surviving ranks ended their tasks, since a failed call returns no results. */
  private static final class Survivors implements FaultSchedule.Observer {
    private final List<@Nullable Object> results = Collections.synchronizedList(new ArrayList<>());
    private volatile boolean anyThrew;

    @Override
    public void onResult(Supplier<@Nullable Object> result) {
      results.add(result.get());
    }

    @Override
    public void onThrow() {
      anyThrew = true;
    }
  }

  EveryDeath(Function<FaultSchedule.Observer, MusterTestKit> kits, Task<?> task) {
    this.kits = kits;
    this.task = task;
  }

  void verify(int maxDeaths, long seed) {
    List<?> expected;
    FaultSchedule.Observer recorder =
        new FaultSchedule.Observer() {
          @Override
          public void onCall(int rank, String call) {
            record(rank, call);
          }
        };
    try (MusterTestKit kit = kits.apply(recorder)) {
      expected = kit.call(task);
    }
    if (calls > MAX_CALLS) {
      throw new IllegalArgumentException(
          "the task makes %s communicating calls, but it may make %s at most"
              .formatted(calls, MAX_CALLS));
    }
    List<Point> points = sample(maxDeaths, seed);
    if (points.size() < calls) {
      System.err.printf(
          "verifyEveryDeath: tries a sample of %s of the %s points, drawn with seed %s%n",
          points.size(), calls, seed);
    }
    int unreached = 0;
    for (Point point : points) {
      unreached += survive(point, expected) ? 0 : 1;
    }
    if (unreached > 0) {
      System.err.printf(
          "verifyEveryDeath: %s of %s points were not reached again, as the task's calls vary%n",
          unreached, points.size());
    }
  }

  private void record(int rank, String call) {
    // A task has a point at each end.
    calls += call.equals(FaultSchedule.TASK) ? 2 : 1;
    if (calls <= MAX_CALLS) {
      callsByRank.computeIfAbsent(rank, first -> new ArrayList<>()).add(call);
    }
  }

  /**
   * Returns the points by rank, and for each rank in the order of its calls. The ends of the tasks
   * come last, since a death at a call is reported with its line of code.
   */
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
          points.add(new Point(rank.getKey(), call, nth, false));
        }
        if (call.equals(FaultSchedule.TASK) && chosen.contains(position++)) {
          points.add(new Point(rank.getKey(), call, nth, true));
        }
      }
    }
    points.sort(Comparator.comparing(Point::isEdgeOfTask));
    return points;
  }

  /** Tells whether the rank got as far as that point. */
  private boolean survive(Point point, List<?> undisturbed) {
    Object expected = undisturbed.get(0);
    boolean agreed = undisturbed.stream().allMatch(each -> Objects.deepEquals(each, expected));
    Survivors survivors = new Survivors();
    MusterTestKit kit = kits.apply(survivors);
    try {
      FaultSchedule.Trigger death =
          ((KitFault) kit.kill(point.rank()))
              .set(point.after(), point.rank(), point.call(), point.nth());
      List<?> results;
      try {
        results = kit.call(task);
      } catch (AssertionError e) {
        throw report(point, death, String.valueOf(e.getMessage()), e);
      } catch (JobFailedException e) {
        if (!point.after()
            || survivors.anyThrew
            || !(e.getCause() instanceof RankFailedException)) {
          boolean stuck = e.getCause() instanceof DeadlockException;
          throw report(point, death, (stuck ? "the job hangs: " : "") + e.getMessage(), e);
        }
        if (!agreed) {
          return true;
        }
        results = survivors.results;
      }
      if (results.isEmpty()) {
        throw report(point, death, "no rank returned a result", null);
      }
      List<?> compared = agreed ? results : results.subList(0, 1);
      for (int i = 0; i < compared.size(); i++) {
        if (!Objects.deepEquals(compared.get(i), expected)) {
          String whose = i == 0 ? "the answer" : "the answer of one survivor";
          String change =
              "%s is %s instead of %s".formatted(whose, show(compared.get(i)), show(expected));
          throw report(point, death, change, null);
        }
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
    String when;
    if (point.isEdgeOfTask()) {
      when = point.after() ? "before its task returns" : "before its task starts";
    } else if (where.call().isEmpty()) {
      when =
          "before its call %s of %s\n    at %s".formatted(point.nth(), point.call(), where.line());
    } else {
      when = "inside %s\n    at %s".formatted(where.call(), where.line());
    }
    return new AssertionError(
        "the task does not survive the death of rank %s %s\nto replay it: %s\n%s"
            .formatted(point.rank(), when, death, outcome),
        cause);
  }

  private static String show(@Nullable Object value) {
    String inBrackets = Arrays.deepToString(new Object[] {value});
    return inBrackets.substring(1, inBrackets.length() - 1);
  }
}
