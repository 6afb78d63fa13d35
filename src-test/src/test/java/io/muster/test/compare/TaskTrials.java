package io.muster.test.compare;

import io.muster.test.compare.TaskGraph.Pattern;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntToDoubleFunction;

/** Times graphs and farms of tasks on two ranks, with a JVM for each. */
final class TaskTrials {
  private static final List<String> TWO_RANKS = List.of("-n", "2");
  private static final String WARM_UP_SECONDS = "4";
  private static final String EMPTY_STEP = "stencil:0:16:2000";
  private static final String LARGE_STEP = "stencil:0:1048576:100";

  /** The lengths of a task that are tried, in microseconds. */
  private static final List<Integer> LENGTHS = List.of(0, 1, 4, 8, 16, 48);

  private final MusterCommand muster;
  private final Optional<MusterCommand> baseline;
  private final OpenMpi mpi;
  private final Scoreboard board;

  TaskTrials(
      MusterCommand muster, Optional<MusterCommand> baseline, OpenMpi mpi, Scoreboard board) {
    this.muster = muster;
    this.baseline = baseline;
    this.mpi = mpi;
    this.board = board;
  }

  /** Times a step of the stencil whose tasks do nothing, with small results and with large ones. */
  void steps() throws IOException, InterruptedException {
    List<String> cases = List.of(EMPTY_STEP, LARGE_STEP);
    String ours = run(muster, cases);
    compareSteps(ours, runTwin(cases), OpenMpi.NAME, Target.NONE, Target.NONE);
    if (baseline.isPresent()) {
      compareSteps(ours, run(baseline.get(), cases), "The baseline", 0.5, 0.25);
    }
  }

  private void compareSteps(
      String ours, String theirs, String against, double emptyLimit, double largeLimit) {
    requireSameAnswers(ours, theirs, List.of(EMPTY_STEP, LARGE_STEP));
    board.add(
        Target.ratio("a step of a stencil of empty tasks", "us", against, emptyLimit),
        micros(ours, EMPTY_STEP),
        micros(theirs, EMPTY_STEP));
    board.add(
        Target.ratio("the same, with results of 1 MiB", "us", against, largeLimit),
        micros(ours, LARGE_STEP),
        micros(theirs, LARGE_STEP));
  }

  /** Finds for each pattern the shortest task that keeps half the efficiency. */
  void graphs() throws IOException, InterruptedException {
    List<String> cases = new ArrayList<>();
    for (Pattern pattern : Pattern.values()) {
      LENGTHS.forEach(length -> cases.add(caseOf(pattern, length)));
    }
    String ours = run(muster, cases);
    String theirs = runTwin(cases);
    requireSameAnswers(ours, theirs, cases);
    for (Pattern pattern : Pattern.values()) {
      String name = "the shortest task at half the efficiency, " + pattern.label();
      board.add(
          Target.ratio(name, "us", OpenMpi.NAME, Target.NONE),
          shortestTask(length -> microsPerTask(ours, pattern, length)),
          shortestTask(length -> microsPerTask(theirs, pattern, length)));
    }
  }

  void farm() throws IOException, InterruptedException {
    farm("0.5 to 50 ms", 500);
    farm("2 to 200 ms", 2000);
  }

  private void farm(String lengths, int shortestMicros) throws IOException, InterruptedException {
    List<String> arguments = List.of(Integer.toString(shortestMicros));
    String output = Child.run(muster.program(TWO_RANKS, UnevenFarm.class, arguments));
    String[] millis = words(output, UnevenFarm.LINE);
    board.add(
        Target.ratio("a farm of tasks of " + lengths, "ms", "The best possible", 1.1),
        Double.parseDouble(millis[0]),
        Double.parseDouble(millis[1]));
  }

  /**
   * Returns the length at which a task's overhead equals its work. The overhead is taken to be
   * linear between the lengths that were tried, and constant beyond them.
   *
   * @param time gives a rank's time for each task of a length, overhead included
   */
  static double shortestTask(IntToDoubleFunction time) {
    int longer = LENGTHS.get(LENGTHS.size() - 1);
    double longerExcess = time.applyAsDouble(longer) - 2 * longer;
    if (longerExcess > 0) {
      return longer + longerExcess;
    }
    for (int i = LENGTHS.size() - 2; i >= 0; i--) {
      int length = LENGTHS.get(i);
      double excess = time.applyAsDouble(length) - 2 * length;
      if (excess > 0) {
        return length + (longer - length) * excess / (excess - longerExcess);
      }
      longer = length;
      longerExcess = excess;
    }
    return 0;
  }

  private static String caseOf(Pattern pattern, int length) {
    return "%s:%d:16:%d".formatted(pattern.label(), length, 1000 / pattern.columnsPerRank);
  }

  private static double microsPerTask(String output, Pattern pattern, int length) {
    return micros(output, caseOf(pattern, length)) / pattern.columnsPerRank;
  }

  private static String run(MusterCommand command, List<String> cases)
      throws IOException, InterruptedException {
    List<String> arguments = new ArrayList<>(cases);
    arguments.add(0, WARM_UP_SECONDS);
    return Child.run(command.program(TWO_RANKS, TaskGraph.class, arguments));
  }

  private String runTwin(List<String> cases) throws IOException, InterruptedException {
    return Child.run(mpi.command(2, OpenMpi.SHARED_MEMORY, List.of(), "task_graph", cases));
  }

  private static void requireSameAnswers(String ours, String theirs, List<String> cases) {
    for (String each : cases) {
      String start = TaskGraph.LINE + each + " ";
      if (!words(ours, start)[1].equals(words(theirs, start)[1])) {
        throw new IllegalStateException("the two sides disagree on the answer of " + each);
      }
    }
  }

  private static double micros(String output, String graphCase) {
    return Double.parseDouble(words(output, TaskGraph.LINE + graphCase + " ")[0]);
  }

  /** Returns the words that follow the start of a line. */
  private static String[] words(String output, String start) {
    return output
        .lines()
        .filter(line -> line.startsWith(start))
        .map(line -> line.substring(start.length()).split(" ", -1))
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("no line '" + start + "' in:\n" + output));
  }
}
