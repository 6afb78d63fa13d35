package io.muster.examples.bench;

import io.muster.Communicator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Something that can be timed.
 *
 * @param sized whether it runs once for each size
 * @param setup makes a rank's side of it, for a length in doubles; collective
 */
record Benchmark(
    String name, String group, boolean sized, BiFunction<Communicator, Integer, Operation> setup) {
  private static final String MESSAGES = "messages";
  private static final String COLLECTIVES = "collectives";
  private static final String WINDOWS = "windows";
  private static final String TASKS = "tasks";

  static final List<Benchmark> ALL =
      List.of(
          new Benchmark("roundtrip", MESSAGES, true, Messages::roundTrip),
          new Benchmark("bandwidth", MESSAGES, true, (world, n) -> Messages.stream(world, n, 16)),
          unsized("rate", MESSAGES, world -> Messages.stream(world, 1, 256)),
          unsized("pending", MESSAGES, world -> Messages.pastPendingReceives(world, 1)),
          unsized("unexpected", MESSAGES, world -> Messages.pastUnexpectedMessages(world, 1)),
          unsized("barrier", COLLECTIVES, Collectives::barrier),
          unsized("allreduce-scalar", COLLECTIVES, Collectives::allReduceScalar),
          new Benchmark("allreduce", COLLECTIVES, true, Collectives::allReduce),
          new Benchmark("broadcast", COLLECTIVES, true, Collectives::broadcast),
          new Benchmark("reduce", COLLECTIVES, true, Collectives::reduce),
          new Benchmark("gather", COLLECTIVES, true, Collectives::gather),
          new Benchmark("scatter", COLLECTIVES, true, Collectives::scatter),
          new Benchmark("allgather", COLLECTIVES, true, Collectives::allGather),
          new Benchmark("alltoall", COLLECTIVES, true, Collectives::allToAll),
          new Benchmark("reduce-scatter", COLLECTIVES, true, Collectives::reduceScatter),
          new Benchmark("scan", COLLECTIVES, true, Collectives::scan),
          new Benchmark("exclusive-scan", COLLECTIVES, true, Collectives::exclusiveScan),
          new Benchmark("get", WINDOWS, true, Windows::get),
          new Benchmark("put", WINDOWS, true, Windows::put),
          new Benchmark("accumulate", WINDOWS, true, Windows::accumulate),
          unsized("fetch-and-op", WINDOWS, Windows::fetchAndOp),
          unsized("lock", WINDOWS, Windows::lock),
          unsized("task", TASKS, Tasks::roundTrip),
          unsized("reduction-barrier", TASKS, Tasks::generation));

  private static Benchmark unsized(
      String name, String group, Function<Communicator, Operation> setup) {
    return new Benchmark(name, group, false, (world, length) -> setup.apply(world));
  }

  /** Returns an upper bound on the memory that one rank's buffers take. */
  long footprintBytes(int bytes, int ranks) {
    return 2L * bytes * (group.equals(COLLECTIVES) ? ranks : 1);
  }
}
