package io.muster.runtime.event;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The {@linkplain Outcome#isFault faults} among one rank's events that nobody has attended to. If a
 * fault is left when the run is over, the run fails with it. This class is thread-safe, and takes
 * no lock but its own monitor.
 *
 * <p>A failed event passes its {@link Outcome} on to the events that depend on it. The fault is
 * unseen while any of those events is unattended, unless one of them has thrown it to the program.
 *
 * <p>This class keeps no event alive. Once the garbage collector has taken an unseen outcome, the
 * program can never look at that outcome, and the run is certain to fail. That fault is then kept,
 * and all others are forgotten. So the memory here is in proportion to the failed events that the
 * program holds, or has only just dropped.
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
            // The oldest fault is the likeliest cause of the others.
            lost = entries.stream().filter(e -> e.refersTo(null)).findFirst().orElseThrow().failure;
            entries.clear();
          }
        }
      }
    }

    /** Forgets the fault, because an event has thrown it to the program. */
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
