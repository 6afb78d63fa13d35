package io.muster.actors.progress;

import io.muster.runtime.transport.Station;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * The ranks that one thread has to attend to once it holds no rank's lock. Delivering one rank's
 * mail can send mail to the next, so this is a queue, and a chain of any length takes no stack.
 */
final class Chores {
  private static final ThreadLocal<Chores> OF_THREAD = ThreadLocal.withInitial(Chores::new);

  private final ArrayDeque<Station> stations = new ArrayDeque<>();
  private @Nullable RankDriver waiter;

  private Chores() {}

  /** A first use at the end of a thread's stack would leave this class unusable for good. */
  static void load() {}

  static void add(Station station) {
    OF_THREAD.get().stations.add(station);
  }

  /** {@code affinity} is that of the caller's wait. */
  static void doAll(@Nullable Object affinity) {
    ArrayDeque<Station> own = OF_THREAD.get().stations;
    for (Station next; (next = own.poll()) != null; ) {
      ((RankDriver) next.guard()).attend(affinity);
    }
  }

  /** Notes the rank that this thread polls for, during a wait in which it may run user code. */
  static void setWaiter(@Nullable RankDriver rank) {
    OF_THREAD.get().waiter = rank;
  }

  static @Nullable RankDriver waiter() {
    return OF_THREAD.get().waiter;
  }
}
