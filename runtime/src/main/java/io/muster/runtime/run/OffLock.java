package io.muster.runtime.run;

import io.muster.runtime.event.Driver;
import java.util.List;
import java.util.function.Consumer;

/**
 * Keeps work that grows with the JVM's threads or calls away from the lock, which every message
 * needs. Call it under the lock.
 */
public final class OffLock {
  /** How many items are visited under one hold of the lock. */
  static final int SLICE = 64;

  private final Driver driver;

  /** A host with no threads, such as the simulator, does the work on the spot. */
  private Consumer<Runnable> threads = Runnable::run;

  OffLock(Driver driver) {
    this.driver = driver;
  }

  public void useThreads(Consumer<Runnable> executor) {
    threads = executor;
  }

  /** Runs {@code work} without the lock, and then {@code then} under it. */
  void run(Runnable work, Runnable then) {
    threads.accept(
        () -> {
          try {
            work.run();
          } finally {
            driver.post(then);
          }
        });
  }

  /** Visits the items under the lock, which it frees after each slice, and then runs an action. */
  <T> void visit(List<T> items, Consumer<T> visitor, Runnable then) {
    visit(items, 0, visitor, then);
  }

  private <T> void visit(List<T> items, int from, Consumer<T> visitor, Runnable then) {
    int to = Math.min(from + SLICE, items.size());
    items.subList(from, to).forEach(visitor);
    if (to == items.size()) {
      then.run();
    } else {
      run(() -> {}, () -> visit(items, to, visitor, then));
    }
  }
}
