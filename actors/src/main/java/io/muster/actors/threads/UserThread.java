package io.muster.actors.threads;

import io.muster.runtime.event.Scope;
import io.muster.runtime.event.Work;
import org.jspecify.annotations.Nullable;

/** A thread on which user code may run. Only the thread itself sets what it is doing. */
public final class UserThread extends Thread {
  /**
   * Takes the place of {@link #scope} on a thread that is not of this class, such as a virtual
   * thread.
   */
  private static final ThreadLocal<@Nullable Scope> VIRTUAL_SCOPE = new ThreadLocal<>();

  private @Nullable Scope scope;
  private @Nullable Work work;

  UserThread(Runnable body, String name) {
    super(null, body, name, 0, false);
  }

  /** Returns the rank whose program or work it runs. */
  public @Nullable Scope scope() {
    return scope;
  }

  /** Returns the rank whose program or work the calling thread runs. */
  public static @Nullable Scope currentScope() {
    return currentThread() instanceof UserThread own ? own.scope : VIRTUAL_SCOPE.get();
  }

  /** Says whose program the calling thread runs. */
  public static void runFor(@Nullable Scope rank) {
    if (currentThread() instanceof UserThread own) {
      own.scope = rank;
    } else {
      VIRTUAL_SCOPE.set(rank);
    }
  }

  public boolean isWorking() {
    return work != null;
  }

  @Nullable Work work() {
    return work;
  }

  public void workOn(@Nullable Work current) {
    LogContext.leave(work == null ? null : work.scope());
    work = current;
    scope = current == null ? null : current.scope();
    LogContext.enter(scope);
  }
}
