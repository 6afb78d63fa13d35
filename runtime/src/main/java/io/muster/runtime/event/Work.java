package io.muster.runtime.event;

import org.jspecify.annotations.Nullable;

/**
 * A piece of user code that runs away from the lock, such as a task, a custom op or a callback.
 *
 * <p>A protocol {@linkplain #submit submits} the work under the lock. A worker, or a thread that
 * waits for this very work, then calls {@link #run} without the lock, and {@link #finish} with it.
 * The rank's run cannot end in between.
 */
public abstract class Work {
  private final Scope scope;
  private volatile boolean withdrawn;

  protected Work(Scope scope) {
    this.scope = scope;
  }

  /** Wraps an action as work. The action must catch whatever user code throws. */
  public static Work of(Scope scope, Runnable action) {
    return new Work(scope) {
      @Override
      public void run() {
        action.run();
      }
    };
  }

  public final Scope scope() {
    return scope;
  }

  /** Queues this work to be run. Call it under the rank's lock. */
  public final void submit() {
    scope.driver().withJvm(this::offload);
  }

  private void offload() {
    scope.beginWork();
    scope.driver().offload(this);
  }

  /**
   * Says that {@link #run} has nothing left to do, so the pool may drop this work from its queue.
   * Call it under the lock.
   */
  protected final void withdraw() {
    withdrawn = true;
    scope.driver().onWithdrawn(this);
  }

  public final boolean isWithdrawn() {
    return withdrawn;
  }

  /** Called under the lock when a background worker has taken this work. */
  public void onStart() {}

  /** Runs without the lock, and catches whatever user code throws. */
  public abstract void run();

  /**
   * Called when this work's code begins (1) or ends (-1) a wait in a call of Muster. The worker
   * holds only the JVM's lock.
   */
  public void onWait(int change) {}

  /** Returns the thread that is running this task's code, or null if there is none. */
  public @Nullable Thread thread() {
    return null;
  }

  /** Ends the work. Call it under the JVM's lock after {@link #run}, even if that method threw. */
  public final void finish() {
    scope.driver().lock();
    try {
      onFinish();
      scope.endWork();
    } catch (Throwable thrown) {
      // Whoever waits for this work would never hear of it.
      scope.driver().fail(thrown);
    } finally {
      scope.driver().unlock();
    }
  }

  protected void onFinish() {}

  /** Tasks have workers of their own, so that long ones do not hold up reducers and callbacks. */
  public boolean isTask() {
    return false;
  }

  public int priority() {
    return 0;
  }

  /**
   * Returns a key, or null. A thread that waits for an {@link Awaitable} with the same key may run
   * this work itself, which saves waking a worker.
   */
  public @Nullable Object affinity() {
    return null;
  }
}
