package io.muster.examples.bench;

import io.muster.Communicator;
import io.muster.Op;
import io.muster.Program;
import io.muster.Rank;
import io.muster.bootstrap.Muster;
import io.muster.examples.cli.Arguments;
import io.muster.examples.cli.UsageException;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** {@code muster bench}: times the cases of a {@link Plan} and reports them from rank 0. */
public final class Bench implements Program {
  private static final int RECOVERY_RANKS = 4;

  private final Plan plan;
  private final PrintStream out;
  private final PrintStream progress;

  Bench(Plan plan, PrintStream out, PrintStream progress) {
    this.plan = plan;
    this.out = out;
    this.progress = progress;
  }

  public static void main(String[] args) {
    // The launcher asks for this in its own JVM, where there is no job to join.
    if (List.of(args).contains("--help")) {
      System.out.print(Plan.USAGE);
      return;
    }
    Arguments.read(args, Plan.USAGE, Plan::parse)
        .ifPresent(plan -> Muster.run(new Bench(plan, System.out, System.err)));
  }

  @Override
  public void run(Rank rank) throws IOException, InterruptedException {
    Communicator world = rank.world();
    boolean reporter = world.rank() == 0;
    int ranks = world.size();
    if (reporter) {
      checkPlan(ranks);
    }
    Consumer<String> announce = reporter ? progressLine() : label -> {};

    List<Measurement> results = new ArrayList<>();
    // Checkpoints come first, because a program should not communicate before a Resilient loop.
    // Recovery comes last, so a rank that a recovery has started skips the other cases.
    if (!rank.isSpawned()) {
      for (int bytes : plan.checkpointSizes()) {
        announce.accept("checkpoint " + Units.size(bytes));
        results.addAll(CheckpointBench.measure(rank, plan.folder(), bytes));
      }
      results.addAll(measureCases(world, announce));
    }
    results.addAll(
        new RecoveryBench(rank, plan.maxWarmUpNanos())
            .measure(plan.recoveries(), plan.kills(), announce));

    if (reporter) {
      out.print(Report.table(results));
      if (plan.csv().isPresent()) {
        Files.writeString(plan.csv().get(), Report.csv(results, ranks));
      }
      if (plan.svg().isPresent()) {
        Files.writeString(plan.svg().get(), Plot.svg(results, ranks));
      }
    }
  }

  private void checkPlan(int ranks) {
    if (ranks < 2) {
      throw new UsageException("the benchmark needs at least 2 ranks; use -n 2");
    }
    if (ranks < RECOVERY_RANKS && !plan.recoveries().isEmpty()) {
      throw new UsageException("recovery needs at least 4 ranks; use -n 4");
    }
    if (!plan.checkpointSizes().isEmpty()) {
      Arguments.requireWritable(plan.folder().resolve("muster-bench"));
    }
    plan.csv().ifPresent(Arguments::requireWritable);
    plan.svg().ifPresent(Arguments::requireWritable);
  }

  private Consumer<String> progressLine() {
    int total = plan.cases().size() + plan.checkpointSizes().size() + plan.recoveries().size();
    int[] started = {0};
    return label -> progress.println("[" + ++started[0] + "/" + total + "] " + label);
  }

  private List<Measurement> measureCases(Communicator world, Consumer<String> announce) {
    long roomBytes = roomBytes(world);
    Sampler sampler = new Sampler(world, plan.measureNanos(), plan.maxWarmUpNanos());
    List<Measurement> results = new ArrayList<>();
    for (Plan.Case next : plan.cases()) {
      Benchmark benchmark = next.benchmark();
      if (benchmark.footprintBytes(next.bytes(), world.size()) > roomBytes) {
        announce.accept(next.label() + " is skipped: it needs a larger heap (-J-Xmx...)");
        continue;
      }
      announce.accept(next.label());
      TimedOperation operation = benchmark.setup().apply(world, next.bytes() / Double.BYTES);
      results.add(sampler.measure(benchmark.name(), next.bytes(), operation));
    }
    return results;
  }

  /**
   * Returns the bytes that every rank can spend on buffers. That is half of a rank's share of the
   * heap, and no more than a Java array of doubles can hold.
   */
  private static long roomBytes(Communicator world) {
    long pid = ProcessHandle.current().pid();
    long sharers = world.allGatherObject(pid).stream().filter(other -> other == pid).count();
    long room = Math.min(Runtime.getRuntime().maxMemory() / sharers / 2, 16L << 30);
    return world.allReduce(room, Op.MIN);
  }
}
