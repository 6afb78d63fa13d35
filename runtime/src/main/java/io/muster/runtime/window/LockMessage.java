package io.muster.runtime.window;

import io.muster.runtime.control.ControlMessage;

/** Window locks. A reply to {@link Acquire} is the grant. */
public sealed interface LockMessage extends ControlMessage {
  int window();

  /** With {@code seated}, the target may record this claim in its {@link LockWord}. */
  record Acquire(int window, int request, boolean shared, boolean seated) implements LockMessage {}

  /**
   * Gives up a lock, or a place in the line for it. With {@code seated} it ends the sender's seated
   * claim, and otherwise the claim that {@code request} names.
   */
  record Unlock(int window, int request, boolean seated) implements LockMessage {}

  /** Tells an origin where the target's lock word is, and which seat in it is the origin's. */
  record Seat(int window, MemoryFiles.Address address, int number) implements LockMessage {}
}
