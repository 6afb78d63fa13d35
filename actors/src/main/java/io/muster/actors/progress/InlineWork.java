package io.muster.actors.progress;

import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * User code that a waiting thread may run itself, which saves waking another: the reducer of the
 * very barrier or collective that it waits for. Guarded by the lock, and empty when that is free.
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

  /** Returns the first work of that affinity, and sends all the rest elsewhere. */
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
