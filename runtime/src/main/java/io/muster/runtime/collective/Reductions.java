package io.muster.runtime.collective;

import io.muster.runtime.data.Reduction;
import io.muster.runtime.data.Span;

/**
 * The algorithms of the reductions. Small data takes a logarithmic number of rounds, which this
 * class writes. Large data goes to {@link BlockReduction}. Both follow the same {@link
 * CombiningTree}, or for a scan the same order, and so give the same bits.
 */
public final class Reductions {
  private Reductions() {}

  public static void allReduce(Schedule s, Span in, Span out, Reduction op) {
    s.reduceWith(op);
    if (isLarge(s, in)) {
      BlockReduction.allReduce(s, in, out);
      return;
    }
    Span sum = s.combinesIn(out) ? out : s.scratch(in.type(), in.length());
    s.copy(in, 0, sum, 0, in.length());
    doubleRecursively(s, sum, in.length());
    s.copy(sum, 0, out, 0, in.length());
  }

  public static void reduceScatter(Schedule s, Span data, Span into, Blocks blocks, Reduction op) {
    s.reduceWith(op);
    if (isLarge(s, data)) {
      BlockReduction.reduceScatter(s, data, into, blocks);
      return;
    }
    Span sum = s.scratch(data.type(), data.length());
    s.copy(data, 0, sum, 0, data.length());
    doubleRecursively(s, sum, data.length());
    s.copy(sum, blocks.start(s.rank()), into, 0, into.length());
  }

  private static void doubleRecursively(Schedule s, Span sum, int length) {
    int me = s.rank();
    boolean paired = me < 2 * CombiningTree.pairs(s.size());
    if (paired && me % 2 == 1) {
      s.send(me - 1, sum, 0, length);
      s.await();
      s.receive(me - 1, sum, 0, length);
      s.await();
      return;
    }
    Span other = s.scratch(sum.type(), length);
    if (paired) {
      absorb(s, me + 1, sum, other, length);
    }
    int leaf = CombiningTree.leafOf(s.size(), me);
    for (int bit = 1; bit < CombiningTree.leaves(s.size()); bit *= 2) {
      int peer = CombiningTree.rankOf(s.size(), leaf ^ bit);
      s.send(peer, sum, 0, length);
      absorb(s, peer, sum, other, length);
    }
    if (paired) {
      s.send(me + 1, sum, 0, length);
    }
  }

  /**
   * Reduces along the {@link CombiningTree}. At each level, the partial result moves to the side
   * that the root is on.
   */
  public static void reduce(Schedule s, Span data, Reduction op, int root) {
    s.reduceWith(op);
    if (isLarge(s, data)) {
      BlockReduction.reduce(s, data, root);
      return;
    }
    int me = s.rank();
    int length = data.length();
    int leaf = CombiningTree.leafOf(s.size(), me);
    int rootLeaf = CombiningTree.leafOf(s.size(), root);
    int keeper = leaf == rootLeaf ? root : CombiningTree.rankOf(s.size(), leaf);
    if (me != keeper) {
      s.send(keeper, data, 0, length);
      return;
    }
    Span sum = s.scratch(data.type(), length);
    Span other = s.scratch(data.type(), length);
    s.copy(data, 0, sum, 0, length);
    if (leaf < CombiningTree.pairs(s.size())) {
      absorb(s, me ^ 1, sum, other, length);
    }
    for (int bit = 1; bit < CombiningTree.leaves(s.size()); bit *= 2) {
      int peer = (leaf ^ bit) == rootLeaf ? root : CombiningTree.rankOf(s.size(), leaf ^ bit);
      if (((leaf ^ rootLeaf) & bit) != 0) {
        s.send(peer, sum, 0, length);
        return;
      }
      absorb(s, peer, sum, other, length);
    }
    s.copy(sum, 0, data, 0, length);
  }

  /**
   * In round k, each member receives the partial result of the member 2^k before it, and combines
   * that as the left operand with its own.
   */
  public static void scan(Schedule s, Span data, Reduction op, boolean exclusive) {
    s.reduceWith(op);
    if (isLarge(s, data)) {
      BlockReduction.scan(s, data, exclusive);
      return;
    }
    int me = s.rank();
    int length = data.length();
    Span sum = s.scratch(data.type(), length);
    Span other = s.scratch(data.type(), length);
    s.copy(data, 0, sum, 0, length);
    // Nobody needs the last member's sum in an exclusive scan.
    int members = exclusive ? s.size() - 1 : s.size();
    for (int distance = 1; distance < members && me < members; distance *= 2) {
      if (me + distance < members) {
        s.send(me + distance, sum, 0, length);
      }
      if (me >= distance) {
        absorb(s, me - distance, sum, other, length);
      }
    }
    if (!exclusive) {
      s.copy(sum, 0, data, 0, length);
      return;
    }
    if (me + 1 < s.size()) {
      s.send(me + 1, sum, 0, length);
    }
    if (me > 0) {
      s.receive(me - 1, data, 0, length);
    }
  }

  /**
   * Receives a peer's partial result and combines it into this member's. The lower rank's result is
   * the left operand.
   */
  private static void absorb(Schedule s, int peer, Span sum, Span other, int length) {
    s.receive(peer, other, 0, length);
    s.await();
    boolean lower = peer < s.rank();
    s.combine(lower ? other : sum, 0, lower ? sum : other, 0, sum, 0, length);
  }

  private static boolean isLarge(Schedule s, Span data) {
    return Distribution.isLarge(s, data.type(), data.length());
  }
}
