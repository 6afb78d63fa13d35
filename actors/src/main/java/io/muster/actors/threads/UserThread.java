package io.muster.actors.threads;

import io.muster.runtime.event.Scope;
import io.muster.runtime.event.Work;
import org.jspecify.annotations.Nullable;

/** A thread on which user code may run. Only the thread itself sets what it is doing. */
public final class UserThread extends Thread {
  private @Nullable Scope scope;
  private @Nullable Work work;

  UserThread(Runnable body, String name) {
    super(null, body, name, 0, false);
  }

  /** Returns the rank whose program or work it runs. */
  public @Nullable Scope scope() {
    return scope;
  }

  public void runFor(@Nullable Scope rank) {
    scope = rank;
  }

  public boolean isWorking() {
    return work != null;
  }

  @Nullable Work work() {
    return work;
  }

  public void workOn(@Nullable Work current) {
    work = current;
    scope = current == null ? null : current.scope();
  }
}
