package io.muster.bootstrap.hosts;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** Decides which host runs each rank. */
public final class RankMapping {
  public static final int MAX_RANKS = 1_000_000;

  private RankMapping() {}

  /**
   * Returns the host of each rank. Hosts fill in order, and each host's ranks are consecutive.
   * Ranks beyond the slots are shared in proportion to the slots, and earlier hosts win ties. No
   * host gets more than its {@code max_slots}.
   *
   * @throws IllegalArgumentException if the ranks do not fit, with a message ready for the user
   */
  public static List<Host> place(List<Host> hosts, int ranks, boolean oversubscribe) {
    if (ranks < 1 || ranks > MAX_RANKS) {
      throw new IllegalArgumentException(
          "A job has from 1 to %s ranks, not %s.".formatted(MAX_RANKS, ranks));
    }
    if (hosts.isEmpty()) {
      throw new IllegalArgumentException("There is no host to run on. List at least one.");
    }
    long slots = hosts.stream().mapToLong(Host::slots).sum();
    if (ranks > slots && !oversubscribe) {
      throw new IllegalArgumentException(
          "%s ranks do not fit in the %s %s listed. Ask for fewer ranks, list more slots, or pass --oversubscribe."
              .formatted(ranks, slots, slots == 1 ? "slot" : "slots"));
    }
    long most = hosts.stream().mapToLong(RankMapping::cap).sum();
    if (ranks > most) {
      throw new IllegalArgumentException(
          "%s ranks are more than the %s that max_slots allows, even with --oversubscribe. Ask for fewer ranks, or raise max_slots."
              .formatted(ranks, most));
    }
    int[] shares = shares(hosts, slots, Math.max(ranks, slots));
    List<Host> placed = new ArrayList<>(ranks);
    for (int i = 0; i < shares.length; i++) {
      placed.addAll(Collections.nCopies(Math.min(shares[i], ranks - placed.size()), hosts.get(i)));
    }
    return List.copyOf(placed);
  }

  private static int cap(Host host) {
    return Objects.requireNonNullElse(host.maxSlots(), MAX_RANKS);
  }

  /** Divides a total in proportion to the slots, by largest remainder, and within the caps. */
  private static int[] shares(List<Host> hosts, long slots, long total) {
    int[] shares = new int[hosts.size()];
    List<Integer> tightestFirst =
        IntStream.range(0, shares.length)
            .boxed()
            .sorted(
                Comparator.comparingDouble(i -> (double) cap(hosts.get(i)) / hosts.get(i).slots()))
            .toList();
    List<Integer> belowCap = new ArrayList<>();
    for (int i : tightestFirst) {
      Host host = hosts.get(i);
      if (total * host.slots() >= cap(host) * slots) {
        shares[i] = cap(host);
        total -= shares[i];
        slots -= host.slots();
      } else {
        belowCap.add(i);
      }
    }
    long[] remainders = new long[shares.length];
    long left = total;
    for (int i : belowCap) {
      shares[i] = (int) (total * hosts.get(i).slots() / slots);
      remainders[i] = total * hosts.get(i).slots() % slots;
      left -= shares[i];
    }
    belowCap.stream()
        .sorted(Comparator.<Integer>comparingLong(i -> -remainders[i]).thenComparing(i -> i))
        .limit(left)
        .forEach(i -> shares[i]++);
    return shares;
  }
}
