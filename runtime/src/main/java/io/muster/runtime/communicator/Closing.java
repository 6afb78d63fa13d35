package io.muster.runtime.communicator;

import io.muster.runtime.signal.Port;
import io.muster.runtime.signal.Signal;
import java.util.BitSet;

/**
 * Frees a communicator once every member has closed it or died. Until then each member's end goes
 * on serving, so that closing needs no matching call. If rank 0 dies first, the run's end frees it.
 */
final class Closing {
  private final Port port;
  private final Runnable free;
  private final BitSet done = new BitSet();

  /** They follow whatever the member sent before in the same lane. */
  public sealed interface CloseSignal extends Signal {
    @Override
    default boolean isBulky() {
      return true;
    }

    record Closed() implements CloseSignal {}

    record Free() implements CloseSignal {}
  }

  Closing(Port port, Runnable free) {
    this.port = port;
    this.free = free;
  }

  void announce() {
    port.signal(0, new CloseSignal.Closed());
  }

  void onSignal(int source, CloseSignal signal) {
    if (signal instanceof CloseSignal.Closed) {
      onGone(source);
    } else {
      free.run();
    }
  }

  void onGone(int rank) {
    if (port.rank() == 0 && !done.get(rank)) {
      done.set(rank);
      for (int to = 0; done.cardinality() == port.size() && to < port.size(); to++) {
        port.signal(to, new CloseSignal.Free());
      }
    }
  }
}
