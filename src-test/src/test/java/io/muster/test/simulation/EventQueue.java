package io.muster.test.simulation;

import java.util.Comparator;
import java.util.PriorityQueue;

/** The clock and all that is due. Actions run one at a time, by time and then as scheduled. */
final class EventQueue {
  private final PriorityQueue<Entry> due =
      new PriorityQueue<>(Comparator.comparingLong(Entry::nanos).thenComparingLong(Entry::serial));
  private long nanos;
  private long serial;
  private long steps;

  private record Entry(long nanos, long serial, Runnable action) {}

  long now() {
    return nanos;
  }

  long steps() {
    return steps;
  }

  void after(long delayNanos, Runnable action) {
    due.add(new Entry(nanos + delayNanos, serial++, action));
  }

  /** Runs the next action, and tells whether there was one. */
  boolean step() {
    Entry next = due.poll();
    if (next == null) {
      return false;
    }
    nanos = next.nanos();
    steps++;
    next.action().run();
    return true;
  }

  /** A mailbox: whatever their delays, its actions run in the order given. */
  final class Sequence {
    private long lastNanos;

    void after(long delayNanos, Runnable action) {
      lastNanos = Math.max(lastNanos, nanos + delayNanos);
      EventQueue.this.after(lastNanos - nanos, action);
    }
  }
}
