package io.muster.runtime.window;

import io.muster.runtime.control.ControlMessage;

/** Window locks. A reply to {@link Acquire} is the grant. */
public sealed interface LockMessage extends ControlMessage {
  int window();

  /** With {@code seated}, the target may record this claim in its {@link LockWord}. */
  record Acquire(int window, int request, boolean shared, boolean seated) implements LockMessage {}

  /** Gives up a lock, or the place in line for it: the sender's seated claim, or that request. */
  record Unlock(int window, int request, boolean seated) implements LockMessage {}

  /** Tells an origin where the target's lock word is, and which seat in it is the origin's. */
  record Seat(int window, MemoryFiles.Address address, int number) implements LockMessage {}
}
