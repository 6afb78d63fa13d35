package io.muster.mpi.core;

import io.muster.mpi.core.Transfer.Started;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reductions with a {@link Combiner}. A rank collects the operands of all ranks, and folds them
 * from left to right on the program's thread, so every rank gets the same result.
 *
 * <p>A large blocking reduction is shared out: each rank folds one part of the items, and so holds
 * about one operand's worth in all. A nonblocking one has to be a single collective, so a rank that
 * gets a result holds every operand in full.
 */
final class Folds {
  /** Beyond this many bytes of all ranks' operands together, a reduction is shared out. */
  private static final long SHARE_BYTES = 64 << 10;

  private final Context context;
  private final Collectives collectives;
  private final boolean blocking;

  Folds(Context context, Collectives collectives, boolean blocking) {
    this.context = context;
    this.collectives = collectives;
    this.blocking = blocking;
  }

  /** Room for one operand of {@code count} items from each rank. */
  private Blocks operands(int count, TypeMap type) {
    return Blocks.equal(Data.allocate(Data.toLength((long) count * context.size()), type), count);
  }

  Started reduce(Data data, @Nullable Data into, Combiner combiner, int root) {
    if (isLarge(data)) {
      int[] shares = shares(data);
      Data share = fold(spread(data, shares), context.size(), combiner);
      return collectives.gather(
          share, into == null ? null : Blocks.varying(into, shares, null), root, true);
    } else if (into == null) {
      return collectives.gather(data, null, root, false);
    }
    Blocks operands = operands(data.count(), data.type());
    return foldAfter(
        collectives.gather(data, operands, root, false), operands, context.size(), into, combiner);
  }

  Started allReduce(Data data, Data into, Combiner combiner) {
    if (isLarge(data)) {
      int[] shares = shares(data);
      Data share = fold(spread(data, shares), context.size(), combiner);
      return collectives.allGather(share, Blocks.varying(into, shares, null));
    }
    Blocks operands = operands(data.count(), data.type());
    return foldAfter(
        collectives.allGather(data, operands), operands, context.size(), into, combiner);
  }

  Started reduceScatter(Blocks data, Data into, Combiner combiner) {
    int[] counts = IntStream.range(0, context.size()).map(rank -> data.of(rank).count()).toArray();
    Blocks operands = shareOperands(into.count(), into.type());
    Started spread = collectives.allToAll(Blocks.varying(data.of(0), counts, null), operands);
    return foldAfter(spread, operands, context.size(), into, combiner);
  }

  Started scan(Data data, Data into, Combiner combiner, boolean exclusive) {
    int ranks = context.rank() + (exclusive ? 0 : 1);
    if (!isLarge(data)) {
      Blocks operands = operands(data.count(), data.type());
      return foldAfter(collectives.allGather(data, operands), operands, ranks, into, combiner);
    }
    int[] shares = shares(data);
    Blocks prefixes = spread(data, shares);
    fold(prefixes, context.size(), combiner);
    for (int rank = context.size() - 1; exclusive && rank > 0; rank--) {
      prefixes.of(rank - 1).copyTo(prefixes.of(rank));
    }
    Data result = ranks == 0 ? Data.allocate(into.count(), into.type()) : into;
    return collectives.allToAll(prefixes, Blocks.varying(result, shares, null));
  }

  /** Objects stay whole, since a function may look at more than one of them. */
  private boolean isLarge(Data data) {
    return blocking && data.wire() != Basic.OBJECT && data.bytes() * context.size() > SHARE_BYTES;
  }

  private int[] shares(Data data) {
    int ranks = context.size();
    return IntStream.range(0, ranks)
        .map(rank -> data.count() / ranks + (rank < data.count() % ranks ? 1 : 0))
        .toArray();
  }

  /** Gives each rank its share of every rank's items, and returns this rank's. */
  private Blocks spread(Data data, int[] shares) {
    Blocks operands = shareOperands(shares[context.rank()], data.type());
    collectives.allToAll(Blocks.varying(data, shares, null), operands);
    return operands;
  }

  /** Does what {@link #operands} does, for a call in which the count differs from rank to rank. */
  private Blocks shareOperands(int count, TypeMap type) {
    int[] counts = new int[context.size()];
    Arrays.fill(counts, count);
    return Blocks.varying(operands(count, type).of(0), counts, null);
  }

  private Started foldAfter(
      Started collected, Blocks operands, int ranks, Data into, Combiner combiner) {
    Started folded =
        ranks == 0 ? collected : collected.then(() -> fold(operands, ranks, combiner).copyTo(into));
    return blocking ? Started.complete(folded.finish().get()) : folded;
  }

  /** Turns each of the first operands into the combination up to it, and returns the last. */
  private static Data fold(Blocks operands, int ranks, Combiner combiner) {
    Data sofar = operands.of(0);
    for (int rank = 1; rank < ranks && sofar.count() > 0; rank++) {
      Data next = operands.of(rank);
      combiner.combine(sofar, next);
      sofar = next;
    }
    return sofar;
  }
}
