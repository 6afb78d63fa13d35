package io.muster.runtime.communicator;

import io.muster.runtime.control.ControlMessage;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * Frees a communicator once every member has closed it or died. Each member reports to rank 0 when
 * it has closed, and rank 0 then tells all members to free their ends. Until then each end goes on
 * serving the others, so {@code close} need not wait for them. If rank 0 dies first, the end of the
 * run frees the communicator.
 *
 * <p>A member that has closed still belongs to the communicator that a later repair makes, and must
 * take part in that repair's agreement. So a member reports again after each agreement, and rank 0
 * waits until every report follows the latest agreement.
 */
final class Closing {
  private final Endpoint port;
  private final LongSupplier agreements;
  private final Runnable free;

  /** At rank 0: how many agreements each member had concluded when it last reported. */
  private final Map<Integer, Long> reports = new HashMap<>();

  private long reported = RecoveryCalls.BUSY;

  /**
   * These messages are marked as bulky, so that they arrive after the tasks and objects that the
   * member has sent before.
   */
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

  /**
   * Reports to rank 0 that this member has closed and has nothing under way. It reports only once
   * for each number of concluded agreements.
   */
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

  /**
   * At rank 0: frees the communicator if every live member has reported. Call it after each report
   * and after each death.
   */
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
