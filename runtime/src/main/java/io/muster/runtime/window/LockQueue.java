package io.muster.runtime.window;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** One lock, shared or exclusive, granted strictly in the order asked so that nobody starves. */
final class LockQueue {
  private final List<Claim> holders = new ArrayList<>();
  private final ArrayDeque<Claim> waiting = new ArrayDeque<>();

  /** A rank has at most one claim that is {@code seated}; see {@link OriginLock}. */
  record Claim(int rank, int request, boolean shared, boolean seated) {}

  /** Returns the claims granted as a result. */
  List<Claim> acquire(Claim claim) {
    waiting.add(claim);
    return grant();
  }

  /** Ends claims, held or waiting, and returns those granted as a result. */
  List<Claim> release(Predicate<Claim> which) {
    holders.removeIf(which);
    waiting.removeIf(which);
    return grant();
  }

  private List<Claim> grant() {
    List<Claim> granted = new ArrayList<>();
    while (!waiting.isEmpty()
        && (holders.isEmpty() || (waiting.element().shared() && holders.get(0).shared()))) {
      holders.add(waiting.element());
      granted.add(waiting.remove());
    }
    return granted;
  }

  boolean isIdle() {
    return holders.isEmpty();
  }

  boolean hasWaiters() {
    return !waiting.isEmpty();
  }

  List<Claim> holders() {
    return holders;
  }

  List<Claim> waiting() {
    return List.copyOf(waiting);
  }
}
