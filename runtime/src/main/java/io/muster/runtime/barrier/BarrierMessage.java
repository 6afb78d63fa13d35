package io.muster.runtime.barrier;

import io.muster.runtime.control.ControlMessage;
import io.muster.runtime.event.Failure;
import io.muster.runtime.event.Result;
import java.util.List;

/** The barrier protocol. Members talk to the owner, and results come back down a tree. */
public sealed interface BarrierMessage extends ControlMessage {
  int barrier();

  @Override
  default boolean isBulky() {
    return true;
  }

  /** What the owner's {@link BarrierState} takes in. */
  sealed interface ToOwner extends BarrierMessage {}

  /**
   * An arrival, which also tells how far its sender has released.
   *
   * @param call counts its sender's calls, since a deferred arrival leaves after later ones
   */
  record Arrive(int barrier, long generation, long call, Result value, long released)
      implements ToOwner {}

  record Adjust(int barrier, int request, long generation, int delta) implements ToOwner {}

  record Release(int barrier, long generation) implements ToOwner {}

  /** The sender is finished with the barrier. */
  record Close(int barrier) implements ToOwner {}

  /** The owner's own runtime says that the source has died. */
  record Died(int barrier, Failure failure) implements ToOwner {}

  /** What every member takes in. */
  sealed interface ToMembers extends BarrierMessage {}

  /** The results of consecutive generations. */
  record Trigger(int barrier, long first, List<Result> results) implements ToMembers {}

  /** Generations from {@code first} on will never complete. */
  record Broken(int barrier, long first, Failure failure) implements ToMembers {}

  /** Every member has closed the barrier. */
  record Retire(int barrier) implements ToMembers {}

  /** A message straight from the owner to one member. After a death, the tree may have a hole. */
  record Direct(int barrier, ToMembers message) implements BarrierMessage {}
}
