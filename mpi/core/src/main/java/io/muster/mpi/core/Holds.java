package io.muster.mpi.core;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Counts who still needs a communicator, and closes it when nobody does. Thread-safe.
 *
 * <p>MPI lets a request go on after the program has freed its communicator. Closing one of Muster's
 * communicators would fail its pending receives. So the program's handle has one <em>hold</em>,
 * each such request has another, and whoever releases the last hold closes the communicator.
 */
public final class Holds {
  private static final ReferenceQueue<Object> COLLECTED = new ReferenceQueue<>();

  /**
   * One entry for each request that was given to {@link #acquireUntilCollected} and still exists.
   */
  private static final Map<Reference<?>, Holds> WATCHED = new ConcurrentHashMap<>();

  /** Starts at 1, which is the hold of the program's handle. */
  private final AtomicInteger count = new AtomicInteger(1);

  private final AtomicReference<@Nullable Runnable> close = new AtomicReference<>();

  void acquire() {
    count.incrementAndGet();
  }

  void release() {
    if (count.decrementAndGet() == 0) {
      Objects.requireNonNull(close.get()).run();
    }
  }

  /**
   * Takes a hold for a request that the program has no call to free. Once the garbage collector has
   * taken the request, the next call of this method or of {@link #releaseHandle} releases the hold.
   */
  public void acquireUntilCollected(Object request) {
    releaseCollected();
    acquire();
    WATCHED.put(new PhantomReference<>(request, COLLECTED), this);
  }

  /** Releases the handle's hold, and says how to close. Only the first call counts. */
  public void releaseHandle(Runnable closing) {
    releaseCollected();
    if (close.compareAndSet(null, closing)) {
      release();
    }
  }

  private static void releaseCollected() {
    for (Reference<?> gone; (gone = COLLECTED.poll()) != null; ) {
      Objects.requireNonNull(WATCHED.remove(gone)).release();
    }
  }
}
