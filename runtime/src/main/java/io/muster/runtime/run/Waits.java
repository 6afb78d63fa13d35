package io.muster.runtime.run;

import io.muster.runtime.event.Awaitable;
import io.muster.runtime.event.Scope;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The threads of this JVM that sleep in a call. Up to {@value #MAX_SPARES} ended waits are kept for
 * reuse, so that going to sleep allocates nothing. Guarded by the lock.
 */
public final class Waits {
  private static final int MAX_SPARES = 256;

  private final EngineHost host;
  private final List<Wait> open = new ArrayList<>();
  private final ArrayDeque<Wait> spares = new ArrayDeque<>();
  private long nextId;

  Waits(EngineHost host) {
    this.host = host;
  }

  /** Notes that the calling thread, which runs for {@code owner}, is about to sleep. */
  public Wait begin(Awaitable awaitable, @Nullable Scope owner, boolean timed) {
    Wait wait = spares.isEmpty() ? new Wait() : spares.pop();
    wait.open(nextId++, awaitable, owner, timed, host.nanoTime());
    wait.slot = open.size();
    open.add(wait);
    if ((owner != null ? owner : awaitable.scope()) instanceof RankRun rankRun
        && rankRun.engine().waits() == this) {
      Run run = rankRun.run();
      wait.run = run;
      wait.slotInRun = run.waits.size();
      run.waits.add(wait);
    }
    return wait;
  }

  /** The caller must not use the wait again. */
  public void end(Wait wait) {
    Wait last = open.remove(open.size() - 1);
    if (last != wait) {
      last.slot = wait.slot;
      open.set(wait.slot, last);
    }
    if (wait.run != null) {
      List<Wait> ofRun = wait.run.waits;
      Wait lastOfRun = ofRun.remove(ofRun.size() - 1);
      if (lastOfRun != wait) {
        lastOfRun.slotInRun = wait.slotInRun;
        ofRun.set(wait.slotInRun, lastOfRun);
      }
    }
    if (wait.owner instanceof RankRun rankRun) {
      rankRun.run().counts.countActivity();
    }
    wait.clear();
    if (spares.size() < MAX_SPARES) {
      spares.push(wait);
    }
  }

  /** Has each thread look again at whether to go on waiting. */
  public void wakeAll() {
    open.forEach(wait -> LockSupport.unpark(wait.thread));
  }

  /** Returns a run's open waits. They are valid until the lock is freed. */
  static List<Wait> oldestFirst(Run run) {
    List<Wait> all = new ArrayList<>(run.waits);
    all.sort(Comparator.comparingLong(wait -> wait.id));
    return all;
  }
}
