package io.muster.runtime.matching;

import io.muster.Communicator;
import io.muster.runtime.control.Port;
import io.muster.runtime.control.Tokens;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.data.Span;
import io.muster.runtime.event.OutOfHeapException;
import io.muster.runtime.transport.Header;
import io.muster.runtime.transport.Kind;
import io.muster.runtime.transport.Mailbox;
import io.muster.runtime.transport.OutboundMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The sending side of {@link Messaging}. A small message leaves at once, or <em>eagerly</em>, while
 * the sender has {@link EagerCredit}. For any other message only an envelope leaves, and the data
 * follows when the receiver pulls it.
 *
 * <p>The envelope of an object carries its {@link Pieces#arrayTable}, so that the receiver can
 * allocate the object's large arrays first. Guarded by the rank's lock.
 */
final class Outgoing {
  /**
   * An abandoned send is withdrawn after so many ticks without progress. A peer that answers at all
   * does so much sooner.
   */
  private static final int TICKS_BEFORE_WITHDRAWAL = 3;

  final Port port;
  private final Mailbox mailbox;
  private final byte space;
  private final EagerCredit budget;
  private final Tokens<Send> underWay = new Tokens<>();

  /**
   * The sends whose callers were interrupted. Those callers wait only until their buffers are free.
   */
  private final List<Send> abandoned = new ArrayList<>(0);

  Outgoing(Port port, byte space, int budgetBytes) {
    this.port = port;
    this.mailbox = port.mailbox();
    this.space = space;
    this.budget = new EagerCredit(budgetBytes);
  }

  void start(Send send) {
    if (send.to == Communicator.NO_RANK) {
      send.end(null);
    } else if (mailbox.isFailed(send.to)) {
      send.end(port.deathOf(send.to));
    } else if (!send.synchronous
        && send.data.type().bytes(send.count) <= EagerCredit.EAGER_LIMIT_BYTES
        && budget.trySpend(send.to, EagerCredit.charge(send.data.type(), send.count))) {
      send.state = Send.State.EAGER;
      send.outbound.carry(send.data, send.first, send.count);
      mailbox.send(send.to, address(send.outbound, Kind.EAGER, send));
      if (!send.isSettled() && send.token == 0) {
        send.token = underWay.add(send);
      }
    } else {
      send.state = Send.State.ANNOUNCED;
      send.token = underWay.add(send);
      OutboundMessage envelope = address(send.envelope(), Kind.ENVELOPE, send);
      byte[] table = space == Messaging.PROGRAM ? send.data.arrayTable() : Pieces.NO_ARRAYS;
      envelope.carry(table.length == 0 ? Span.EMPTY : Span.ofObject(table), 0, table.length);
      envelope.type = send.data.type();
      mailbox.send(send.to, envelope);
    }
  }

  private OutboundMessage address(OutboundMessage outbound, Kind kind, Send send) {
    outbound.kind = kind;
    outbound.code = space;
    outbound.tag = send.tag;
    outbound.token = send.token;
    outbound.argument = send.count;
    outbound.stamp = send.stamp;
    return outbound;
  }

  /**
   * Sends the data that a receiver has pulled. In the header, the token names the send, and the tag
   * names the receive.
   */
  void onPull(Header pull) {
    Send send = underWay.get(pull.token);
    if (send != null && send.state == Send.State.ANNOUNCED) {
      send.state = Send.State.PULLED;
      send.outbound.carry(send.data, send.first, send.count);
      address(send.outbound, Kind.DATA, send).token = pull.tag;
      mailbox.sendPulled(send.to, send.outbound);
    }
  }

  void onCredit(Header credit) {
    budget.refund(credit.source, credit.argument);
  }

  void finish(Send send, @Nullable RuntimeException failure) {
    if (send.token != 0) {
      underWay.remove(send.token);
      abandoned.remove(send);
      send.token = 0;
    }
    if (failure != null) {
      send.outbound.withdraw();
    }
    send.end(failure);
  }

  boolean cancel(Send send) {
    if (send.state == Send.State.ANNOUNCED) {
      port.sendControl(send.to, new CancelMessage.Retract(send.tag, send.token));
      return true;
    }
    if (send.state == Send.State.EAGER && !send.outbound.hasStarted()) {
      budget.refund(send.to, EagerCredit.charge(send.data.type(), send.count));
      finish(send, cancellation());
      return true;
    }
    return false;
  }

  void onRetracted(int token) {
    Send send = underWay.get(token);
    if (send != null) {
      finish(send, cancellation());
    }
  }

  void onRefused(int token) {
    Send send = underWay.get(token);
    if (send != null) {
      finish(
          send,
          new OutOfHeapException(port.nameOf(send.to), send.data.type().bytes(send.count), null));
    }
  }

  void abandon(Send send) {
    if (send.state == Send.State.EAGER) {
      send.continueFromCopy();
      finish(send, null);
    } else {
      send.sentAtTick = send.outbound.sent();
      send.stalledTicks = 0;
      abandoned.add(send);
    }
  }

  void tick() {
    for (Send send : List.copyOf(abandoned)) {
      send.stalledTicks = send.outbound.sent() == send.sentAtTick ? send.stalledTicks + 1 : 0;
      send.sentAtTick = send.outbound.sent();
      if (send.stalledTicks >= TICKS_BEFORE_WITHDRAWAL && !send.isSettled()) {
        boolean dataBegun = send.state == Send.State.PULLED && send.outbound.hasStarted();
        CancelMessage notice = new CancelMessage.Withdrawn(send.tag, send.token, dataBegun);
        // Finish the send first, because sending the notice could write more of its data.
        finish(send, cancellation());
        port.sendControl(send.to, notice);
      }
    }
  }

  private static CancellationException cancellation() {
    return new CancellationException("the send was cancelled");
  }

  void fail(IntPredicate peers, RuntimeException cause) {
    for (Send send : underWay.all()) {
      if (!send.isSettled() && peers.test(send.to)) {
        finish(send, cause);
      }
    }
  }

  int pending() {
    return underWay.size();
  }
}
