package io.muster.test.compare;

import io.muster.examples.Hello;
import io.muster.examples.cli.Arguments;
import io.muster.examples.cli.UsageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** {@code src-test/compare}: runs Muster and its rivals by turns, and judges the speed targets. */
public final class Compare {
  private interface Group {
    void runPair() throws IOException, InterruptedException;
  }

  private final Options options;
  private final MusterCommand muster;
  private final TimelineTrial timeline;
  private final WideTrial wide;
  private final Scoreboard board = new Scoreboard();
  private final Map<String, Group> groups = new HashMap<>();

  private Compare(Path root, Options options) {
    this.options = options;
    muster = new MusterCommand(root, options.muster(), options.launcherOptions());
    OpenMpi mpi =
        new OpenMpi(root.resolve("src-test/src/c"), root.resolve("src-test/target/twins"));
    timeline = new TimelineTrial(muster, mpi, board);
    wide = new WideTrial(muster, mpi, options.rows().orElse(Pattern.compile("")));
    ProgramTrials programs = new ProgramTrials(muster, mpi, board);
    WarmTrials warm = new WarmTrials(muster, mpi, board);
    RecoveryTrials recovery = new RecoveryTrials(muster, mpi, board);
    Optional<MusterCommand> baseline =
        options
            .baseline()
            .map(other -> new MusterCommand(root, Optional.of(other), options.launcherOptions()));
    TaskTrials tasks = new TaskTrials(muster, baseline, mpi, board);
    for (WholeProgram program : WholeProgram.ALL) {
      groups.put(program.group(), () -> programs.jvmPerRank(program, options.ranks()));
    }
    groups.put("one-jvm", programs::helloInOneJvm);
    groups.put("scaling", programs::stencilScaling);
    groups.put("profile", programs::profileCost);
    groups.put("timeline", () -> timeline.runPair(options.timelineSeconds()));
    groups.put("wide", () -> wide.runPair(options.ranks()));
    groups.put("shm", warm::sharedMemory);
    groups.put("tcp", warm::tcp);
    groups.put("early", warm::early);
    groups.put("in-jvm", warm::inOneJvm);
    groups.put("objects", warm::objects);
    groups.put("windows", warm::windows);
    groups.put("idle-peers", warm::idlePeers);
    groups.put("oversubscribed", warm::oversubscribed);
    groups.put("halo", warm::halos);
    groups.put("files", warm::files);
    groups.put("pekko", warm::pekko);
    groups.put("task-steps", tasks::steps);
    groups.put("task-graphs", tasks::graphs);
    groups.put("task-farm", tasks::farm);
    groups.put("matching", warm::matching);
    groups.put("shrink", recovery::shrink);
    groups.put("repair", recovery::repair);
    groups.put("idle", new IdleTrial(muster, board)::run);
    groups.put("testkit", new KitTrial(root, muster, board)::run);
  }

  /** Takes the checkout's folder, then the user's arguments. */
  public static void main(String[] args) throws InterruptedException {
    List<String> arguments = List.of(args).subList(1, args.length);
    if (arguments.contains("--help") || arguments.contains("-h")) {
      System.out.print(Options.USAGE);
      return;
    }
    try {
      Options options = Arguments.parse(arguments, Options::parse);
      System.exit(new Compare(Path.of(args[0]), options).run() ? 0 : 1);
    } catch (UsageException e) {
      System.err.print("compare: " + e.getMessage() + "\n" + Options.USAGE);
      System.exit(2);
    } catch (IOException | IllegalStateException e) {
      System.err.println("compare: " + e.getMessage());
      System.exit(1);
    }
  }

  /** Tells whether every group ran. One that fails does not cost the others' figures. */
  private boolean run() throws IOException, InterruptedException {
    for (String name : options.groups()) {
      if (!groups.containsKey(name)) {
        throw new UsageException("there is no group '" + name + "'");
      }
    }
    // An installation's first launch records its class archives, which no later job pays for.
    Child.run(muster.example(List.of("-n", "2"), Hello.class, List.of()));
    boolean complete = true;
    for (String name : options.groups()) {
      try {
        for (int pair = 1; pair <= options.pairs(); pair++) {
          System.err.println(name + ": pair " + pair + " of " + options.pairs());
          groups.get(name).runPair();
        }
      } catch (IOException | IllegalStateException e) {
        System.err.println("compare: " + name + " stopped early: " + e.getMessage());
        complete = false;
      }
    }
    report();
    return complete;
  }

  private void report() throws IOException {
    System.out.print("JDK " + Runtime.version() + "\n\n" + board.markdown());
    System.out.print(wide.markdown(options.rows().isPresent()));
    if (options.ratiosSvg().isPresent()) {
      Files.writeString(options.ratiosSvg().get(), board.svg());
    }
    Optional<TimelineReport> report = timeline.report();
    if (report.isPresent()) {
      System.out.print("\n" + report.get().markdown());
      if (options.svg().isPresent()) {
        Files.writeString(options.svg().get(), report.get().svg());
      }
    }
  }
}
