package io.muster.runtime.control;

import io.muster.runtime.event.Driver;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.Scope;
import io.muster.runtime.settings.Setting;
import org.jspecify.annotations.Nullable;

/**
 * Holds back one member's callers while another member has no room for what they would send.
 *
 * <p>A worker that waits makes way for the next task, which may send too. A tree of tasks would so
 * use up the threads, and therefore only a few workers wait at a time.
 */
public final class Throttle {
  private static final int MAX_WAITING_WORKERS = 64;

  private final Scope scope;
  private int waitingWorkers;

  public Throttle(Scope scope) {
    this.scope = scope;
  }

  /** Call it under the lock. Waits for {@code room} unless it is null, and tells whether it did. */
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
