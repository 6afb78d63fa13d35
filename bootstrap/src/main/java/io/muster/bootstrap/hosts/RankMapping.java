package io.muster.bootstrap.hosts;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Decides which host runs each rank. */
public final class RankMapping {
  public static final int MAX_RANKS = 1_000_000;

  private RankMapping() {}

  /**
   * Returns the host of each rank. Hosts fill in order, and each host's ranks are consecutive.
   * Ranks beyond the slots are shared in proportion to the slots, and earlier hosts win ties.
   *
   * @throws IllegalArgumentException if the ranks do not fit, with a message ready for the user
   */
  public static List<Host> place(List<Host> hosts, int ranks, boolean oversubscribe) {
    if (ranks < 1 || ranks > MAX_RANKS) {
      throw new IllegalArgumentException(
          "A job has from 1 to %d ranks, not %d.".formatted(MAX_RANKS, ranks));
    }
    if (hosts.isEmpty()) {
      throw new IllegalArgumentException("There is no host to run on. List at least one.");
    }
    long slots = hosts.stream().mapToLong(Host::slots).sum();
    if (ranks > slots && !oversubscribe) {
      throw new IllegalArgumentException(
          "%d ranks do not fit in the %d %s listed. Ask for fewer ranks, list more slots, or pass --oversubscribe."
              .formatted(ranks, slots, slots == 1 ? "slot" : "slots"));
    }
    int[] shares = shares(hosts, slots, Math.max(ranks, slots));
    List<Host> placed = new ArrayList<>(ranks);
    for (int i = 0; i < shares.length; i++) {
      placed.addAll(Collections.nCopies(Math.min(shares[i], ranks - placed.size()), hosts.get(i)));
    }
    return List.copyOf(placed);
  }

  /** Divides a total in proportion to the slots, by largest remainder. */
  private static int[] shares(List<Host> hosts, long slots, long total) {
    int[] shares = new int[hosts.size()];
    long left = total;
    for (int i = 0; i < shares.length; i++) {
      shares[i] = (int) (total * hosts.get(i).slots() / slots);
      left -= shares[i];
    }
    IntStream.range(0, shares.length)
        .boxed()
        .sorted(Comparator.comparingLong(i -> -(total * hosts.get(i).slots() % slots)))
        .limit(left)
        .forEach(i -> shares[i]++);
    return shares;
  }
}
