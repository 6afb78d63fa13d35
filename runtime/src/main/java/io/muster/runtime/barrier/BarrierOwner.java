package io.muster.runtime.barrier;

import io.muster.runtime.barrier.BarrierMessage.ToOwner;
import io.muster.runtime.barrier.BarrierState.Effect;
import io.muster.runtime.event.Scope;
import java.util.List;
import java.util.function.Consumer;

/** The actor that hosts one barrier's {@link BarrierState}. Both calls are made under the lock. */
public interface BarrierOwner {
  /** Queues a message. The actor takes them in order, and later hands back each one's effects. */
  void tell(int rank, ToOwner message);

  void stop();

  /**
   * What such an actor needs.
   *
   * @param affinity a thread that waits for an event with this affinity may run the actor itself
   * @param effects called under the lock, once for each message
   */
  record Spec(
      BarrierState barrierState, Scope scope, Object affinity, Consumer<List<Effect>> effects) {}
}
