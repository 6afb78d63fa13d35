package io.muster.runtime.event;

import org.jspecify.annotations.Nullable;

/** A piece of user code to be run away from the lock. Its run cannot end before it has. */
public abstract class Work {
  private final Scope scope;
  private volatile boolean withdrawn;

  protected Work(Scope scope) {
    this.scope = scope;
  }

  /** Makes work of an action that catches what user code throws. */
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

  /** Call it under the rank's lock. */
  public final void submit() {
    scope.driver().withJvm(this::offload);
  }

  private void offload() {
    scope.beginWork();
    scope.driver().offload(this);
  }

  /** Call it under the lock: {@link #run} has nothing left to do, so this may leave its queue. */
  protected final void withdraw() {
    withdrawn = true;
    scope.driver().onWithdrawn(this);
  }

  public final boolean isWithdrawn() {
    return withdrawn;
  }

  /** A background worker has taken it, and still holds the lock. */
  public void onStart() {}

  /** Runs without the lock, and catches whatever user code throws. */
  public abstract void run();

  /** Its code begins (1) or ends (-1) a wait in a call. The worker holds only the JVM's lock. */
  public void onWait(int change) {}

  /** Returns the thread that runs a task's code just now. */
  public @Nullable Thread thread() {
    return null;
  }

  /** Follows {@link #run} under the JVM's lock, even if that threw. */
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

  /** Names the waits whose thread may do this work itself, which saves waking a worker. */
  public @Nullable Object affinity() {
    return null;
  }
}
