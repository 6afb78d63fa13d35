package io.muster.actors.rank;

import io.muster.runtime.run.RankRun;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The ranks that are past their first program. Unless a notice must come first, their next needs no
 * turn of an actor, and so wakes one thread instead of three. Thread-safe.
 */
public final class StartedRanks {
  private final Map<Integer, Executions> bySlot = new ConcurrentHashMap<>();

  /** Call it under the lock. Returns what starts the program, or null if the rank's actor must. */
  public @Nullable Runnable starterOf(RankRun rankRun) {
    Executions executions = bySlot.get(rankRun.incarnation().slot());
    return executions == null || rankRun.hasNoticesDue() ? null : () -> executions.start(rankRun);
  }

  void add(int slot, Executions executions) {
    bySlot.put(slot, executions);
  }

  void remove(int slot) {
    bySlot.remove(slot);
  }
}
