package mpi;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * Keeps a communicator open for its handle and for its requests. MPI lets a request outlive the
 * handle, while closing one of Muster's communicators fails its pending receives. Thread-safe.
 */
final class Holds {
  /** The handle has the first. */
  private final AtomicInteger count = new AtomicInteger(1);

  private volatile Runnable close = () -> {};

  void acquire() {
    count.incrementAndGet();
  }

  void release() {
    if (count.decrementAndGet() == 0) {
      close.run();
    }
  }

  /** Gives up the handle's hold, and says what to do once no request has one either. */
  void releaseHandle(Runnable closing) {
    close = closing;
    release();
  }
}
