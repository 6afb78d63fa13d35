package io.muster.runtime.control;

import io.muster.runtime.event.Driver;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.Scope;
import io.muster.runtime.settings.Setting;
import org.jspecify.annotations.Nullable;

/**
 * Makes one member's callers wait while another member has no room for what they would send.
 *
 * <p>When a worker waits, the pool starts the next task on another thread, and that task may send
 * too. A tree of tasks could use up all threads in that way. So only a few workers wait here at a
 * time, and the rest go on.
 */
public final class Throttle {
  private static final int MAX_WAITING_WORKERS = 64;

  private final Scope scope;
  private int waitingWorkers;

  public Throttle(Scope scope) {
    this.scope = scope;
  }

  /**
   * Waits for {@code room}, unless it is null or too many workers are waiting. Tells whether it
   * waited. Call it under the lock.
   */
  public boolean await(@Nullable Promise<?> room) {
    if (room == null) {
      return false;
    }
    int worker = scope.driver().onWorker() ? 1 : 0;
    long allowed = Math.min(MAX_WAITING_WORKERS, scope.settings().number(Setting.MAX_WORKERS) / 4);
    if (worker > 0 && waitingWorkers >= allowed) {
      return false;
    }
    waitingWorkers += worker;
    try {
      scope.driver().await(room, Driver.FOREVER);
    } finally {
      waitingWorkers -= worker;
    }
    return true;
  }
}
