package io.muster.test.collectives;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.Op;
import io.muster.Slice;
import io.muster.test.messages.Element;
import io.muster.test.messages.Memory;
import io.muster.test.messages.Shape;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** One collective call made from a seed, with what a sequential model says each rank must get. */
final class Trial {
  private final Collective call;
  private final int ranks;
  private final Element type;
  private final int total;
  private final long seed;
  private final int root;
  private final ModelOp op;

  /** Row r says how rank r's elements divide among the ranks. Only all-to-all's rows differ. */
  private final int[][] counts;

  private final long[][] inputs;

  /** What each rank's data holds afterwards, and its other slice. Null where it passes none. */
  private final long[][] data;

  private final long[][] into;

  /** {@code length} is that of the call's longest slice, rounded down if blocks must be equal. */
  Trial(Collective call, int ranks, Element type, int length, long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    this.call = call;
    this.ranks = ranks;
    this.type = type;
    this.total = call.isEven() ? length / ranks * ranks : length;
    this.seed = seed;
    root = random.nextInt(ranks);
    op = call.reduces() ? ModelOp.any(type, random) : ModelOp.REPLACE;
    counts = new int[ranks][];
    Arrays.setAll(
        counts, r -> r == 0 || call == Collective.ALL_TO_ALL_COUNTED ? divide(random) : counts[0]);
    inputs = new long[ranks][];
    Arrays.setAll(inputs, r -> input(r, random.nextLong()));
    data = inputs.clone();
    into = new long[ranks][];
    model();
  }

  private int[] divide(SplittableRandom random) {
    int[] blocks = new int[ranks];
    if (!call.isCounted()) {
      Arrays.fill(blocks, total / ranks);
      return blocks;
    }
    // Some ranks are drawn twice and some never.
    for (int left = total, draws = ranks; draws > 0; draws--) {
      int share = draws == 1 ? left : random.nextInt(2 * left / draws + 1);
      blocks[random.nextInt(ranks)] += share;
      left -= share;
    }
    return blocks;
  }

  private long[] input(int rank, long inputSeed) {
    return switch (call) {
      case GATHER, GATHER_COUNTED, ALL_GATHER, ALL_GATHER_COUNTED ->
          type.random(inputSeed, counts[0][rank]);
      case SCATTER, SCATTER_COUNTED -> rank == root ? type.random(inputSeed, total) : null;
      default -> op.operands(type, inputSeed, total);
    };
  }

  private void model() {
    long[][] prefixes = inputs.clone();
    for (int r = 1; r < ranks && call.reduces(); r++) {
      prefixes[r] = op.apply(type, prefixes[r - 1], inputs[r]);
    }
    long[] all = prefixes[ranks - 1];
    switch (call) {
      case BROADCAST -> Arrays.fill(data, inputs[root]);
      case REDUCE -> data[root] = all;
      case ALL_REDUCE -> Arrays.fill(data, all);
      case ALL_REDUCE_APART -> Arrays.fill(into, all);
      case REDUCE_SCATTER -> Arrays.setAll(into, r -> block(all, counts[0], r));
      case SCAN -> Arrays.setAll(data, r -> prefixes[r]);
      case EXCLUSIVE_SCAN -> Arrays.setAll(data, r -> prefixes[Math.max(0, r - 1)]);
      case GATHER, GATHER_COUNTED -> into[root] = joined(r -> inputs[r]);
      case ALL_GATHER, ALL_GATHER_COUNTED -> Arrays.fill(into, joined(r -> inputs[r]));
      case SCATTER, SCATTER_COUNTED -> Arrays.setAll(into, r -> block(inputs[root], counts[0], r));
      case ALL_TO_ALL, ALL_TO_ALL_COUNTED ->
          Arrays.setAll(into, to -> joined(from -> block(inputs[from], counts[from], to)));
    }
  }

  private static long[] block(long[] whole, int[] blocks, int rank) {
    int start = Arrays.stream(blocks, 0, rank).sum();
    return Arrays.copyOfRange(whole, start, start + blocks[rank]);
  }

  private long[] joined(IntFunction<long[]> part) {
    return IntStream.range(0, ranks).mapToObj(part).flatMapToLong(Arrays::stream).toArray();
  }

  /** Makes the call, and returns what waits for it and checks its result. */
  Runnable start(Communicator comm, boolean blocking) {
    int me = comm.rank();
    SplittableRandom random = new SplittableRandom(seed + me + 1);
    Memory in = inputs[me] == null ? null : Memory.holding(type, Shape.any(random), inputs[me]);
    Memory out = into[me] == null ? null : Memory.blank(type, Shape.any(random), into[me].length);
    Slice a = in == null ? null : in.slice();
    Slice b = out == null ? null : out.slice();
    Event<Void> event = blocking ? null : callAsync(comm, a, b);
    if (blocking) {
      call(comm, a, b);
    }
    return () -> {
      if (event != null) {
        event.await();
      }
      if (in != null) {
        in.assertHolds(data[me], this);
      }
      if (out != null) {
        out.assertHolds(into[me], this);
      }
    };
  }

  private void call(Communicator comm, Slice a, Slice b) {
    int me = comm.rank();
    Op with = op.op(type);
    switch (call) {
      case BROADCAST -> comm.broadcast(a, root);
      case REDUCE -> comm.reduce(a, with, root);
      case ALL_REDUCE -> comm.allReduce(a, with);
      case ALL_REDUCE_APART -> comm.allReduce(a, b, with);
      case REDUCE_SCATTER -> comm.reduceScatter(a, b, with);
      case SCAN -> comm.scan(a, with);
      case EXCLUSIVE_SCAN -> comm.exclusiveScan(a, with);
      case GATHER -> comm.gather(a, b, root);
      case GATHER_COUNTED -> comm.gather(a, b, root, me == root ? counts[0] : null);
      case SCATTER -> comm.scatter(a, b, root);
      case SCATTER_COUNTED -> comm.scatter(a, b, root, me == root ? counts[0] : null);
      case ALL_GATHER -> comm.allGather(a, b);
      case ALL_GATHER_COUNTED -> comm.allGather(a, b, counts[0]);
      case ALL_TO_ALL -> comm.allToAll(a, b);
      case ALL_TO_ALL_COUNTED -> comm.allToAll(a, counts[me], b, column(me));
    }
  }

  private Event<Void> callAsync(Communicator comm, Slice a, Slice b) {
    int me = comm.rank();
    Op with = op.op(type);
    return switch (call) {
      case BROADCAST -> comm.broadcastAsync(a, root);
      case REDUCE -> comm.reduceAsync(a, with, root);
      case ALL_REDUCE -> comm.allReduceAsync(a, with);
      case ALL_REDUCE_APART -> comm.allReduceAsync(a, b, with);
      case REDUCE_SCATTER -> comm.reduceScatterAsync(a, b, with);
      case SCAN -> comm.scanAsync(a, with);
      case EXCLUSIVE_SCAN -> comm.exclusiveScanAsync(a, with);
      case GATHER -> comm.gatherAsync(a, b, root);
      case GATHER_COUNTED -> comm.gatherAsync(a, b, root, me == root ? counts[0] : null);
      case SCATTER -> comm.scatterAsync(a, b, root);
      case SCATTER_COUNTED -> comm.scatterAsync(a, b, root, me == root ? counts[0] : null);
      case ALL_GATHER -> comm.allGatherAsync(a, b);
      case ALL_GATHER_COUNTED -> comm.allGatherAsync(a, b, counts[0]);
      case ALL_TO_ALL -> comm.allToAllAsync(a, b);
      case ALL_TO_ALL_COUNTED -> comm.allToAllAsync(a, counts[me], b, column(me));
    };
  }

  private int[] column(int to) {
    return Arrays.stream(counts).mapToInt(row -> row[to]).toArray();
  }

  @Override
  public String toString() {
    return "%s of %s[%d] with %s, root %d, on %d ranks, seed %d"
        .formatted(call, type, total, op, root, ranks, seed);
  }
}
