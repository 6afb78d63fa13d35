package io.muster.runtime.collective;

/**
 * The one order in which every reduction brackets its operands, fixed by the rank count alone, so
 * that the bits of a result do not depend on the algorithm.
 *
 * <p>The tree has a power of two of leaves. The first ranks pair up, two to a leaf, until the
 * others fit one to a leaf. Neighbouring leaves then combine, then neighbouring pairs, and so on,
 * the lower ranks always on the left.
 */
public final class CombiningTree {
  private CombiningTree() {}

  public static int leaves(int ranks) {
    return Integer.highestOneBit(ranks);
  }

  /** Returns how many leaves hold two ranks. */
  public static int pairs(int ranks) {
    return ranks - leaves(ranks);
  }

  static int leafOf(int ranks, int rank) {
    return rank < 2 * pairs(ranks) ? rank / 2 : rank - pairs(ranks);
  }

  /** Returns the lower, or only, rank of a leaf. */
  public static int rankOf(int ranks, int leaf) {
    return leaf < pairs(ranks) ? 2 * leaf : leaf + pairs(ranks);
  }
}
