package io.muster.runtime.facade;

import io.muster.runtime.event.Operation;
import java.util.ArrayDeque;
import java.util.function.Supplier;

/**
 * A pool of up to {@value #MAX_KEPT} operations that have succeeded, for later calls to start
 * again. It is guarded by the rank's lock. So a thread that gives an operation back may still read
 * that operation's results until it frees the lock.
 */
final class Spares<O extends Operation> {
  private static final int MAX_KEPT = 64;

  private final ArrayDeque<O> kept = new ArrayDeque<>(1);
  private final Supplier<O> maker;

  Spares(Supplier<O> maker) {
    this.maker = maker;
  }

  O take() {
    O spare = kept.pollLast();
    return spare != null ? spare : maker.get();
  }

  void give(O succeeded) {
    succeeded.observe(null);
    if (kept.size() < MAX_KEPT) {
      kept.addLast(succeeded);
    }
  }
}
