package io.muster.runtime.event;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The {@linkplain Outcome#isFault faults} among one rank's events that nobody has attended to. If
 * one is left when the run is over, the run fails with it. Thread-safe, and takes no other lock.
 *
 * <p>A failure passes from an event to those that depend on it, as one {@link Outcome}. It is
 * unseen while any of those events is unattended, unless one of them has thrown it to the program.
 *
 * <p>This keeps no event alive. Once the collector has taken an unseen outcome, nobody can look at
 * it any more and the run is certain to fail, so all others are forgotten. The memory here is
 * therefore in proportion to the failed events that the program holds, or has only just dropped.
 */
public final class UnseenFailures {
  private final Set<Entry> entries = new LinkedHashSet<>();
  private final ReferenceQueue<Outcome> collected = new ReferenceQueue<>();
  private @Nullable Failure lost;

  /** One fault, and how many of this rank's unattended events have it. */
  final class Entry extends WeakReference<Outcome> {
    private final Failure failure;
    private int events;

    private Entry(Outcome outcome, Failure failure) {
      super(outcome, collected);
      this.failure = failure;
    }

    /** Counts an event that has the fault (1), or has been attended to (-1). */
    void count(int change) {
      synchronized (UnseenFailures.this) {
        events += change;
        if (events > 0 && lost == null) {
          entries.add(this);
        } else {
          entries.remove(this);
        }
        for (Object gone; (gone = collected.poll()) != null; ) {
          if (lost == null && entries.contains(gone)) {
            // The oldest is the likeliest cause of the others.
            lost = entries.stream().filter(e -> e.refersTo(null)).findFirst().orElseThrow().failure;
            entries.clear();
          }
        }
      }
    }

    /** The program has been thrown the fault. */
    void onThrown() {
      synchronized (UnseenFailures.this) {
        entries.remove(this);
      }
    }
  }

  Entry newEntry(Outcome outcome, Failure failure) {
    return new Entry(outcome, failure);
  }

  /** Returns an unseen failure, if there is one. */
  public synchronized @Nullable Failure first() {
    return lost != null || entries.isEmpty() ? lost : entries.iterator().next().failure;
  }
}
