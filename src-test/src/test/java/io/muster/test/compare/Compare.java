package io.muster.test.compare;

import io.muster.examples.cli.Arguments;
import io.muster.examples.cli.UsageException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** {@code src-test/compare}: runs Muster and its rivals by turns, and judges the speed targets. */
public final class Compare {
  private static final String USAGE =
      """
      Usage: src-test/compare [--pairs N] [--groups LIST] [--launcher=OPTION]...
        --pairs N          runs of each side; trust no ratio from fewer than five (5)
        --groups LIST      some of these, with commas (all):
            shm, tcp         round trips, barrier and allreduce on two ranks, beside Open MPI
            oversubscribed   barrier and allreduce on twice as many ranks as cores
            pekko            a task and a reduction barrier, beside a plain Pekko round trip
            matching         a round trip beside long queues, and allocation
            recovery         from a kill to a shrunk and a repaired communicator, beside ULFM
            startup          hello on four ranks, from command to exit
            idle             the CPU use of a job that does nothing
        --launcher=OPTION  one more option for the muster command, such as -J-Xmx1g

      Open MPI 5 is looked for in MPI_HOME, or else on PATH. It refuses to run as root.
      """;

  private interface Group {
    void runPair(Trials trials) throws IOException, InterruptedException;
  }

  private record Options(int pairs, List<String> groups, List<String> launcherOptions) {}

  private Compare() {}

  private static Map<String, Group> groups() {
    Map<String, Group> groups = new LinkedHashMap<>();
    groups.put("shm", Trials::sharedMemory);
    groups.put("tcp", Trials::tcp);
    groups.put("oversubscribed", Trials::oversubscribed);
    groups.put("pekko", Trials::pekko);
    groups.put("matching", Trials::matching);
    groups.put("recovery", Trials::recovery);
    groups.put("startup", Trials::startUp);
    groups.put("idle", Trials::idle);
    return groups;
  }

  /** Takes the checkout's folder, then the user's arguments. */
  public static void main(String[] args) throws InterruptedException {
    List<String> arguments = List.of(args).subList(1, args.length);
    if (arguments.contains("--help") || arguments.contains("-h")) {
      System.out.print(USAGE);
      return;
    }
    try {
      System.exit(run(Path.of(args[0]), Arguments.parse(arguments, Compare::parse)) ? 0 : 1);
    } catch (UsageException e) {
      System.err.print("compare: " + e.getMessage() + "\n" + USAGE);
      System.exit(2);
    }
  }

  private static Options parse(Arguments arguments) {
    List<String> names =
        arguments
            .text("--groups")
            .map(list -> List.of(list.split(",", -1)))
            .orElse(List.copyOf(groups().keySet()));
    for (String name : names) {
      if (!groups().containsKey(name)) {
        throw new UsageException("there is no group '" + name + "'");
      }
    }
    return new Options(
        arguments.integer("--pairs", 5, 1, 1000), names, arguments.all("--launcher"));
  }

  /** Tells whether every group ran. One that fails does not cost the others' figures. */
  private static boolean run(Path root, Options options) throws InterruptedException {
    Scoreboard board = new Scoreboard();
    Trials trials = new Trials(root, options.launcherOptions(), board);
    boolean complete = true;
    for (String name : options.groups()) {
      try {
        for (int pair = 1; pair <= options.pairs(); pair++) {
          System.err.println(name + ": pair " + pair + " of " + options.pairs());
          groups().get(name).runPair(trials);
        }
      } catch (IOException | IllegalStateException e) {
        System.err.println("compare: " + name + " stopped early: " + e.getMessage());
        complete = false;
      }
    }
    System.out.print(board.markdown());
    return complete;
  }
}
