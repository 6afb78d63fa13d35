package io.muster.runtime.window;

import io.muster.runtime.control.ControlMessage;

/** Window locks. A reply to {@link Acquire} is the grant. */
public sealed interface LockMessage extends ControlMessage {
  record Acquire(int window, int request, boolean shared) implements LockMessage {}

  /** Gives up a lock, or the place in line for it. */
  record Unlock(int window, int request) implements LockMessage {}
}
