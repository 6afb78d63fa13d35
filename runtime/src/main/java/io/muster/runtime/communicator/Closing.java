package io.muster.runtime.communicator;

import io.muster.runtime.control.ControlMessage;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * Frees a communicator once every member has closed it or died. Until then each member's end goes
 * on serving, so that closing needs no matching call. If rank 0 dies first, the run's end frees it.
 *
 * <p>A member that has closed is still a member of what a later repair makes, and must see that
 * agreement through. So it reports again after each, and all reports must be of the latest.
 */
final class Closing {
  private final Endpoint port;
  private final LongSupplier agreements;
  private final Runnable free;

  /** At rank 0: how many agreements each member had concluded when it last reported. */
  private final Map<Integer, Long> reports = new HashMap<>();

  private long reported = RecoveryCalls.BUSY;

  /** They follow whatever the member sent before in the same lane. */
  public sealed interface CloseMessage extends ControlMessage {
    @Override
    default boolean isBulky() {
      return true;
    }

    record Closed(long agreements) implements CloseMessage {}

    record Free() implements CloseMessage {}
  }

  Closing(Endpoint port, LongSupplier agreements, Runnable free) {
    this.port = port;
    this.agreements = agreements;
    this.free = free;
  }

  /** This member has closed and has nothing under way. Says so unless it has. */
  void announce() {
    long concluded = agreements.getAsLong();
    if (concluded > reported) {
      reported = concluded;
      port.sendControl(0, new CloseMessage.Closed(concluded));
    }
  }

  void onMessage(int source, CloseMessage message) {
    if (message instanceof CloseMessage.Closed closed) {
      reports.put(source, closed.agreements());
      freeIfAllClosed();
    } else {
      free.run();
    }
  }

  /** Call it also after a death. */
  void freeIfAllClosed() {
    if (reports.isEmpty() || (reports.size() < port.size() && !port.hasFailures())) {
      return;
    }
    Long latest = agreements.getAsLong();
    for (int rank = 0; rank < port.size(); rank++) {
      if (!port.isFailed(rank) && !latest.equals(reports.get(rank))) {
        return;
      }
    }
    for (int to = 1; to < port.size(); to++) {
      port.sendControl(to, new CloseMessage.Free());
    }
    free.run();
  }
}
