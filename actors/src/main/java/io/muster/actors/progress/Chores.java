package io.muster.actors.progress;

import io.muster.runtime.transport.Station;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * The ranks that one thread has to {@linkplain RankDriver#attend attend} to as soon as it holds no
 * rank's lock, mostly to deliver their mail. Delivering one rank's mail can send mail to the next
 * rank. The chores are a queue, so that a chain of any length needs no stack.
 */
final class Chores {
  private static final ThreadLocal<Chores> OF_THREAD = ThreadLocal.withInitial(Chores::new);

  private final ArrayDeque<Station> stations = new ArrayDeque<>();
  private @Nullable RankDriver waiter;

  private Chores() {}

  /**
   * Initializes this class early. If a thread that is almost out of stack did so, the class could
   * stay unusable for good.
   */
  static void load() {}

  static void add(Station station) {
    OF_THREAD.get().stations.add(station);
  }

  /** Does all of this thread's chores. {@code affinity} is that of the caller's wait, or null. */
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
