package io.muster.actors.progress;

import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * User code that a waiting thread may run itself, which saves waking a worker. That code is the
 * reducer of the very barrier or collective that the thread waits for. Guarded by the JVM's lock,
 * and empty whenever that lock is free.
 */
final class InlineWork {
  private final ArrayDeque<Entry> entries = new ArrayDeque<>();

  private record Entry(Object affinity, Runnable here, Runnable elsewhere) {}

  void add(Object affinity, Runnable here, Runnable elsewhere) {
    entries.add(new Entry(affinity, here, elsewhere));
  }

  boolean isEmpty() {
    return entries.isEmpty();
  }

  /**
   * Empties the queue. Returns the first work with that affinity for the caller to run, or null,
   * and hands all other work to other threads.
   */
  @Nullable Runnable take(@Nullable Object affinity) {
    Runnable own = null;
    for (Entry entry; (entry = entries.poll()) != null; ) {
      if (own == null && entry.affinity() == affinity) {
        own = entry.here();
      } else {
        entry.elsewhere().run();
      }
    }
    return own;
  }
}
