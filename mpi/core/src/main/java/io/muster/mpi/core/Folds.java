package io.muster.mpi.core;

import io.muster.mpi.core.Transfer.Started;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reductions whose op is a {@link Combiner}. To <em>fold</em> is to combine the ranks' operands
 * from the lowest rank to the highest. The program's thread does that, in one of three ways:
 *
 * <ul>
 *   <li>In a small or a nonblocking reduction, each rank that needs the result collects all
 *       operands and folds them.
 *   <li>In a large blocking one, the items are cut into one <em>share</em> for each rank. A rank
 *       collects and folds only its share, and so holds about as much as one operand.
 *   <li>If the combiner cannot work on a share, the ranks broadcast their operands in turn, and
 *       each folds them as they come.
 * </ul>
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
    if (isLarge(data) && combiner.needsAllItems()) {
      return foldInTurns(data, into, into == null ? 0 : context.size(), combiner);
    } else if (isLarge(data)) {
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
    if (isLarge(data) && combiner.needsAllItems()) {
      return foldInTurns(data, into, context.size(), combiner);
    } else if (isLarge(data)) {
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
    } else if (combiner.needsAllItems()) {
      return foldInTurns(data, into, ranks, combiner);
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

  /**
   * The ranks broadcast their operands in turn. This rank folds those of the first {@code ranks}
   * ranks.
   */
  private Started foldInTurns(Data data, @Nullable Data into, int ranks, Combiner combiner) {
    Data sofar = Data.allocate(data.count(), data.type());
    Data next = Data.allocate(data.count(), data.type());
    for (int rank = 0; rank < context.size(); rank++) {
      if (rank == context.rank()) {
        data.copyTo(next);
      }
      collectives.broadcast(next, rank);
      if (rank < ranks) {
        if (rank > 0) {
          combiner.combine(sofar, next);
        }
        Data spare = sofar;
        sofar = next;
        next = spare;
      }
    }
    if (into != null && ranks > 0) {
      sofar.copyTo(into);
    }
    return Started.COMPLETE;
  }

  /** The size of objects is not known here, so they never count as large. */
  private boolean isLarge(Data data) {
    return blocking && data.wire() != Basic.OBJECT && data.bytes() * context.size() > SHARE_BYTES;
  }

  private int[] shares(Data data) {
    int ranks = context.size();
    return IntStream.range(0, ranks)
        .map(rank -> data.count() / ranks + (rank < data.count() % ranks ? 1 : 0))
        .toArray();
  }

  /**
   * Sends each rank its share of this rank's operand. Returns this rank's share of every operand.
   */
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
    return blocking ? Started.complete(folded.await()) : folded;
  }

  /**
   * Folds the first {@code ranks} operands in place, so that operand r becomes the combination of
   * operands 0 to r. Returns the last of them.
   */
  static Data fold(Blocks operands, int ranks, Combiner combiner) {
    Data sofar = operands.of(0);
    for (int rank = 1; rank < ranks && sofar.length() > 0; rank++) {
      Data next = operands.of(rank);
      combiner.combine(sofar, next);
      sofar = next;
    }
    return sofar;
  }
}
