package io.muster.examples.bench;

import io.muster.Communicator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Something that can be timed.
 *
 * @param sized whether the benchmark runs once for each size
 * @param setup a collective that makes one rank's side of the benchmark, for a length in doubles
 */
record Benchmark(
    String name,
    String group,
    boolean sized,
    BiFunction<Communicator, Integer, TimedOperation> setup) {
  private static final String MESSAGES = "messages";
  private static final String COLLECTIVES = "collectives";
  private static final String WINDOWS = "windows";
  private static final String TASKS = "tasks";
  private static final String GRIDS = "grids";

  static final List<Benchmark> ALL =
      List.of(
          new Benchmark("roundtrip", MESSAGES, true, MessageBench::roundTrip),
          new Benchmark("roundtrip-array", MESSAGES, true, MessageBench::arrayRoundTrip),
          new Benchmark("roundtrip-object", MESSAGES, true, MessageBench::objectRoundTrip),
          new Benchmark(
              "bandwidth", MESSAGES, true, (world, n) -> MessageBench.stream(world, n, 16)),
          unsized("rate", MESSAGES, world -> MessageBench.stream(world, 1, 256)),
          unsized("pending", MESSAGES, world -> MessageBench.pastPendingReceives(world, 1)),
          unsized("unexpected", MESSAGES, world -> MessageBench.pastUnexpectedMessages(world, 1)),
          unsized("barrier", COLLECTIVES, CollectiveBench::barrier),
          unsized("allreduce-scalar", COLLECTIVES, CollectiveBench::allReduceScalar),
          new Benchmark("allreduce", COLLECTIVES, true, CollectiveBench::allReduce),
          new Benchmark("broadcast", COLLECTIVES, true, CollectiveBench::broadcast),
          new Benchmark("reduce", COLLECTIVES, true, CollectiveBench::reduce),
          new Benchmark("gather", COLLECTIVES, true, CollectiveBench::gather),
          new Benchmark("scatter", COLLECTIVES, true, CollectiveBench::scatter),
          new Benchmark("allgather", COLLECTIVES, true, CollectiveBench::allGather),
          new Benchmark("alltoall", COLLECTIVES, true, CollectiveBench::allToAll),
          new Benchmark("reduce-scatter", COLLECTIVES, true, CollectiveBench::reduceScatter),
          new Benchmark("scan", COLLECTIVES, true, CollectiveBench::scan),
          new Benchmark("exclusive-scan", COLLECTIVES, true, CollectiveBench::exclusiveScan),
          new Benchmark("get", WINDOWS, true, WindowBench::get),
          new Benchmark("put", WINDOWS, true, WindowBench::put),
          new Benchmark("accumulate", WINDOWS, true, WindowBench::accumulate),
          unsized("fetch-and-op", WINDOWS, WindowBench::fetchAndOp),
          unsized("lock", WINDOWS, WindowBench::lock),
          new Benchmark("halo", GRIDS, true, GridBench::halo),
          new Benchmark("write", GRIDS, true, (world, n) -> GridBench.write(world, n, 0)),
          new Benchmark(
              "write-interleaved", GRIDS, true, (world, n) -> GridBench.write(world, n, 2)),
          unsized("task", TASKS, TaskBench::roundTrip),
          unsized("reduction-barrier", TASKS, TaskBench::generation));

  private static Benchmark unsized(
      String name, String group, Function<Communicator, TimedOperation> setup) {
    return new Benchmark(name, group, false, (world, length) -> setup.apply(world));
  }

  /** Returns an upper bound on the memory that one rank's buffers take. */
  long footprintBytes(int bytes, int ranks) {
    return 2L * bytes * (group.equals(COLLECTIVES) ? ranks : 1);
  }
}
