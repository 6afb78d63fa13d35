package io.muster.runtime.collective;

import io.muster.runtime.data.Span;

/**
 * Reductions of large data. The data is divided into one block for each member. A member receives
 * every other member's values for its own block, combines them, and passes the result on. So each
 * element crosses a member's links about twice, whatever the number of ranks.
 *
 * <p>The blocks are worked through one piece at a time, which bounds the scratch memory and keeps
 * it in the cache.
 */
final class BlockReduction {
  private static final int SCRATCH_BYTES = 512 << 10;

  private final Schedule s;
  private final Span in;
  private final Blocks blocks;
  private final int pieceLength;

  /**
   * Scratch with one slot of {@link #pieceLength} elements for each member. A slot receives that
   * member's values for the current piece of this member's block.
   */
  private final Span slots;

  private int offset;

  private BlockReduction(Schedule s, Span in) {
    this(s, in, Blocks.even(s.size(), in.length()));
  }

  private BlockReduction(Schedule s, Span in, Blocks blocks) {
    this.s = s;
    this.in = in;
    this.blocks = blocks;
    int pieceBytes = Math.max(Distribution.LARGE_BLOCK_BYTES, SCRATCH_BYTES / s.size());
    this.pieceLength = Math.min(in.type().elements(pieceBytes), blocks.longest());
    this.slots = s.scratch(in.type(), pieceLength * s.size());
  }

  static void allReduce(Schedule s, Span in, Span out) {
    BlockReduction r = new BlockReduction(s, in);
    r.forEachPiece(
        () -> {
          int me = s.rank();
          r.fold(out, r.start(me));
          for (int distance = 1; distance < s.size(); distance++) {
            int from = s.shifted(me, -distance);
            s.receive(from, out, r.start(from), r.length(from));
            s.send(s.shifted(me, distance), out, r.start(me), r.length(me));
          }
        });
  }

  static void reduce(Schedule s, Span data, int root) {
    BlockReduction r = new BlockReduction(s, data);
    r.forEachPiece(
        () -> {
          if (s.rank() != root) {
            r.fold(r.slots, 0);
            s.send(root, r.slots, 0, r.length(s.rank()));
            return;
          }
          r.fold(data, r.start(root));
          for (int distance = 1; distance < s.size(); distance++) {
            int from = s.shifted(root, distance);
            s.receive(from, data, r.start(from), r.length(from));
          }
        });
  }

  static void reduceScatter(Schedule s, Span data, Span into, Blocks blocks) {
    BlockReduction r = new BlockReduction(s, data, blocks);
    r.forEachPiece(() -> r.fold(into, r.offset));
  }

  static void scan(Schedule s, Span data, boolean exclusive) {
    BlockReduction r = new BlockReduction(s, data);
    r.forEachPiece(() -> r.prefixes(exclusive ? 1 : 0));
  }

  private void forEachPiece(Runnable afterExchange) {
    s.thenRepeat(
        (blocks.longest() - 1) / pieceLength + 1,
        piece -> {
          offset = piece * pieceLength;
          for (int distance = 1; distance < s.size(); distance++) {
            int from = s.shifted(s.rank(), -distance);
            int to = s.shifted(s.rank(), distance);
            s.receive(from, slots, slot(from), length(s.rank()));
            s.send(to, in, start(to), length(to));
          }
          s.await();
          afterExchange.run();
        });
  }

  /** Combines the slots along the {@link CombiningTree}, into {@code out}. */
  private void fold(Span out, int at) {
    int n = s.size();
    int length = length(s.rank());
    // Where possible, this member's own values are read from the user's span, which saves a copy.
    boolean inPlace = n > 1 && s.combinesIn(in);
    if (!inPlace) {
      s.copy(in, start(s.rank()), slots, slot(s.rank()), length);
    }
    boolean direct = n > 1 && s.combinesIn(out);
    for (int leaf = 0; leaf < CombiningTree.pairs(n); leaf++) {
      inPlace = combine(2 * leaf, 2 * leaf + 1, inPlace, slots, slot(2 * leaf));
    }
    int leaves = CombiningTree.leaves(n);
    for (int bit = 1; bit < leaves; bit *= 2) {
      for (int leaf = 0; leaf < leaves; leaf += 2 * bit) {
        int left = CombiningTree.rankOf(n, leaf);
        int right = CombiningTree.rankOf(n, leaf + bit);
        boolean last = direct && 2 * bit == leaves;
        inPlace = combine(left, right, inPlace, last ? out : slots, last ? at : slot(left));
      }
    }
    if (!direct) {
      s.copy(slots, 0, out, at, length);
    }
  }

  /**
   * Combines the values of two ranks. Returns whether this member's own values are still only in
   * the user's span, and not yet in a slot.
   */
  private boolean combine(int left, int right, boolean inPlace, Span out, int at) {
    int me = s.rank();
    boolean ownLeft = inPlace && left == me;
    boolean ownRight = inPlace && right == me;
    s.combine(
        ownLeft ? in : slots,
        ownLeft ? start(me) : slot(left),
        ownRight ? in : slots,
        ownRight ? start(me) : slot(right),
        out,
        at,
        length(me));
    return inPlace && !ownLeft && !ownRight;
  }

  /**
   * Computes the scan of the slots, in the same order as {@link Reductions#scan} does among
   * members. Then sends each member its result.
   */
  private void prefixes(int shift) {
    int me = s.rank();
    s.copy(in, start(me), slots, slot(me), length(me));
    for (int distance = 1; distance < s.size(); distance *= 2) {
      for (int rank = s.size() - 1; rank >= distance; rank--) {
        s.combine(slots, slot(rank - distance), slots, slot(rank), slots, slot(rank), length(me));
      }
    }
    for (int distance = 1; distance < s.size(); distance++) {
      int from = s.shifted(me, -distance);
      int to = s.shifted(me, distance);
      if (me >= shift) {
        s.receive(from, in, start(from), length(from));
      }
      if (to >= shift) {
        s.send(to, slots, slot(to - shift), length(me));
      }
    }
    if (me >= shift) {
      s.copy(slots, slot(me - shift), in, start(me), length(me));
    }
  }

  private int slot(int rank) {
    return rank * pieceLength;
  }

  private int start(int owner) {
    return blocks.start(owner) + Math.min(offset, blocks.count(owner));
  }

  private int length(int owner) {
    return Math.max(0, Math.min(pieceLength, blocks.count(owner) - offset));
  }
}
