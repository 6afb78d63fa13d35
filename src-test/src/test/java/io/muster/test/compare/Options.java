package io.muster.test.compare;

import io.muster.examples.cli.Arguments;
import io.muster.examples.cli.UsageException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** What the command line asks the comparison to do. */
record Options(
    int pairs,
    List<String> groups,
    List<Integer> ranks,
    Optional<Pattern> rows,
    int timelineSeconds,
    Optional<Path> svg,
    Optional<Path> ratiosSvg,
    Optional<Path> muster,
    Optional<Path> baseline,
    List<String> launcherOptions) {

  static final String USAGE =
      """
      Usage: src-test/compare [--pairs N] [--groups LIST] [--ranks LIST] [--seconds N] [--svg FILE]
                              [--ratios-svg FILE] [--rows REGEX] [--muster FILE] [--baseline FILE]
                              [--launcher=OPTION]...
        --pairs N          runs of each side; trust no ratio from fewer than five (5)
        --groups LIST      some of these, with commas (all):
            hello, cg-a, stencil, cg-b, is-a, is-c, train
                             a whole program from command to exit, a JVM a rank, beside Open MPI
            programs         those seven
            one-jvm          hello on four ranks in one JVM
            scaling          the stencil on two JVMs, beside itself on one rank
            profile          the stencil with --profile, beside itself without
            timeline         the round trip by tenths of a second from a program's start
            shm, tcp         warm round trips, barrier and allreduce on two ranks, beside Open MPI;
                             tcp times them with TLS and without
            early            the same, in a job's first five seconds
            in-jvm           the same, warm, with both ranks in one JVM
            wide             every call with an MPI twin, each after 0.25 s of use, beside Open MPI
            objects          a round trip of 64 MiB in a record, and as a Slice
            windows          get, put and atomics over TCP, beside Open MPI
            idle-peers       a round trip beside 63 idle JVMs, and beside one
            oversubscribed   barrier and allreduce on twice as many ranks as cores
            halo, files      a 3-D halo exchange and a write of 256 MiB on two ranks, beside Open MPI
            pekko            a task and a reduction barrier, beside a plain Pekko round trip
            task-steps       a step of a stencil of tasks on two ranks, beside Open MPI
            task-graphs      the shortest task that keeps half the efficiency in four graphs, beside Open MPI
            task-farm        a farm of uneven tasks, beside its best possible time
            tasks            those three
            matching         a round trip beside long queues, and allocation
            shrink, repair   from a kill to the new communicator, beside ULFM
            recovery         those two
            idle             the CPU use of a job that does nothing
            testkit          a kit's start and stop, beside a launched job's
        --ranks LIST       the numbers of ranks for the whole programs and the wide table (2,4)
        --rows REGEX       run only the matching rows of the wide table, and print them all
        --seconds N        the length of the timeline (5)
        --svg FILE         plot the timeline
        --ratios-svg FILE  plot the ratios
        --muster FILE      the muster command of another distribution, to run in place of this one's
        --baseline FILE    the same, to run beside this one's in task-steps
        --launcher=OPTION  one more option for the muster command, such as -J-Xmx1g

      Muster runs on the JDK in JAVA_HOME, or else on PATH.
      Open MPI 5 is looked for in MPI_HOME, or else on PATH. It refuses to run as root.
      """;

  private static final String ALL =
      "programs,one-jvm,scaling,profile,timeline,shm,tcp,early,in-jvm,wide,objects,windows,idle-peers,oversubscribed,halo,files,pekko,tasks,matching,recovery,idle,testkit";

  private static final Map<String, List<String>> SETS =
      Map.of(
          "programs", WholeProgram.ALL.stream().map(WholeProgram::group).toList(),
          "tasks", List.of("task-steps", "task-graphs", "task-farm"),
          "recovery", List.of("shrink", "repair"));

  static Options parse(Arguments arguments) {
    List<String> groups =
        list(arguments, "--groups", ALL).stream()
            .flatMap(name -> SETS.getOrDefault(name, List.of(name)).stream())
            .distinct()
            .toList();
    Optional<Path> svg = arguments.text("--svg").map(Path::of);
    if (svg.isPresent() && !groups.contains("timeline")) {
      throw new UsageException("--svg plots the group 'timeline'; add it to --groups");
    }
    svg.ifPresent(Arguments::requireWritable);
    Optional<Path> ratiosSvg = arguments.text("--ratios-svg").map(Path::of);
    ratiosSvg.ifPresent(Arguments::requireWritable);
    return new Options(
        arguments.integer("--pairs", 5, 1, 1000),
        groups,
        list(arguments, "--ranks", "2,4").stream().map(Options::rankCount).distinct().toList(),
        arguments.text("--rows").map(Options::pattern),
        arguments.integer("--seconds", 5, 3, 120),
        svg,
        ratiosSvg,
        arguments.text("--muster").map(Options::command),
        arguments.text("--baseline").map(Options::command),
        arguments.all("--launcher"));
  }

  private static List<String> list(Arguments arguments, String option, String fallback) {
    return List.of(arguments.text(option).orElse(fallback).split(",", -1));
  }

  private static Pattern pattern(String text) {
    try {
      return Pattern.compile(text);
    } catch (PatternSyntaxException e) {
      throw new UsageException("--rows cannot be '" + text + "': " + e.getDescription());
    }
  }

  private static int rankCount(String text) {
    if (!text.matches("[1-9]\\d{0,3}")) {
      throw new UsageException("--ranks cannot hold '" + text + "': expected a list such as 2,4");
    }
    return Integer.parseInt(text);
  }

  private static Path command(String text) {
    Path file = Path.of(text).toAbsolutePath();
    if (!Files.isRegularFile(file) || !Files.isExecutable(file)) {
      throw new UsageException("cannot run " + file + "; name a distribution's bin/muster");
    }
    return file;
  }
}
