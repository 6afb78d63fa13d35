package io.muster.runtime.window;

import io.muster.runtime.signal.Signal;

/** Window locks. A reply to {@link Acquire} is the grant. */
public sealed interface LockSignal extends Signal {
  record Acquire(int window, int request, boolean shared) implements LockSignal {}

  /** Gives up a lock, or the place in line for it. */
  record Unlock(int window, int request) implements LockSignal {}
}
