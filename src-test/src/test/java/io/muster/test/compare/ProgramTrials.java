package io.muster.test.compare;

import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Times whole programs beside their twins, from the command to its exit. */
final class ProgramTrials {
  private static final Pattern OWN_TIME = Pattern.compile("ranks \\d+, ([\\d.]+ s)");

  private final MusterCommand muster;
  private final OpenMpi mpi;
  private final Scoreboard board;

  ProgramTrials(MusterCommand muster, OpenMpi mpi, Scoreboard board) {
    this.muster = muster;
    this.mpi = mpi;
    this.board = board;
  }

  /** Runs one pair for each number of ranks, with a JVM for each rank. */
  void jvmPerRank(WholeProgram program, List<Integer> rankCounts)
      throws IOException, InterruptedException {
    for (int ranks : rankCounts) {
      String name = program.label() + ", " + ranks + (ranks == 1 ? " JVM" : " JVMs");
      pair(program, name, program.limit(ranks), ranks, List.of("-n", String.valueOf(ranks)));
    }
  }

  void helloInOneJvm() throws IOException, InterruptedException {
    pair(
        WholeProgram.HELLO,
        "hello, 4 ranks in 1 JVM",
        4,
        4,
        List.of("-n", "4", "--ranks-per-jvm", "4"));
  }

  /** Times the stencil on two JVMs beside itself on one rank. */
  void stencilScaling() throws IOException, InterruptedException {
    board.add(
        Target.ratio("stencil, 2 JVMs", "s", "itself on one rank", 1.35),
        stencil("-n", "2"),
        stencil("-n", "1"));
  }

  void profileCost() throws IOException, InterruptedException {
    board.add(
        Target.ratio("stencil with --profile, 2 JVMs", "s", "itself without", 1.1),
        stencil("-n", "2", "--profile"),
        stencil("-n", "2"));
  }

  private double stencil(String... options) throws IOException, InterruptedException {
    Class<?> example = WholeProgram.STENCIL.example();
    return Child.time(muster.example(List.of(options), example, List.of())).seconds();
  }

  private void pair(
      WholeProgram program, String name, double limit, int ranks, List<String> options)
      throws IOException, InterruptedException {
    String twinName = MusterCommand.name(program.example());
    List<String> twin =
        mpi.command(ranks, OpenMpi.SHARED_MEMORY, List.of(), twinName, program.arguments());
    Child.Run ours = Child.time(muster.example(options, program.example(), program.arguments()));
    Child.Run theirs = Child.time(twin);
    program.requireSameAnswer(ours.output(), theirs.output());
    System.err.println("  " + name + ": " + describe(ours) + " against " + describe(theirs));
    board.add(Target.ratio(name, "s", OpenMpi.NAME, limit), ours.seconds(), theirs.seconds());
  }

  private static String describe(Child.Run run) {
    Matcher own = OWN_TIME.matcher(run.output());
    return String.format(Locale.ROOT, "%.3f s", run.seconds())
        + (own.find() ? " (" + own.group(1) + " in its loop)" : "");
  }
}
