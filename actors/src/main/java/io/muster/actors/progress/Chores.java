package io.muster.actors.progress;

import io.muster.runtime.transport.Station;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * The ranks that one thread has to attend to once it holds no rank's lock. Delivering one rank's
 * mail can send mail to the next, so this is a queue, and a chain of any length takes no stack.
 */
final class Chores {
  private static final ThreadLocal<ArrayDeque<Station>> OF_THREAD =
      ThreadLocal.withInitial(ArrayDeque::new);

  private Chores() {}

  static void add(Station station) {
    OF_THREAD.get().add(station);
  }

  /** {@code affinity} is that of the caller's wait. */
  static void doAll(@Nullable Object affinity) {
    ArrayDeque<Station> own = OF_THREAD.get();
    for (Station next; (next = own.poll()) != null; ) {
      ((RankDriver) next.guard()).attend(affinity);
    }
  }
}
