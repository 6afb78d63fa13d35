package io.muster.actors.rank;

import io.muster.runtime.run.RankRun;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Lets the engine start a program without a message to the rank's actor, which wakes one thread
 * instead of three. That is allowed once the rank has had its first program, unless a failure
 * notice must reach the rank first. Thread-safe.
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
