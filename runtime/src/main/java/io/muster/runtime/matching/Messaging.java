package io.muster.runtime.matching;

import static io.muster.Communicator.ANY_SOURCE;

import io.muster.Status;
import io.muster.runtime.control.Port;
import io.muster.runtime.control.Protocol;
import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Span;
import io.muster.runtime.event.Failure;
import io.muster.runtime.matching.KeyedQueues.Node;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.transport.Header;
import io.muster.runtime.transport.Inbox;
import io.muster.runtime.transport.Kind;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Tagged messages among the members of a communicator. {@link Outgoing} carries out the sends, and
 * {@link Incoming} the receives.
 *
 * <p>Each communicator has two instances, called <em>spaces</em>: one for the program and one for
 * its collectives. So a message of one space never matches a receive of the other, or uses up its
 * credit.
 */
public final class Messaging implements Protocol {
  /** The {@link Header#code} of the program's own messages. */
  public static final byte PROGRAM = 0;

  /** The {@link Header#code} of the messages of collectives. */
  public static final byte COLLECTIVE = 1;

  private final Port port;
  private final Outgoing outgoing;
  private final Incoming incoming;

  /** Is asked about each message that arrives before its receive. */
  public interface Observer {
    /** Tells whether to keep a message that no receive is waiting for. */
    boolean admits(int source, int tag, long stamp);
  }

  public Messaging(Port port, byte space, Observer observer) {
    int budgetBytes = port.scope().settings().count(Setting.BUFFER_BYTES);
    this.port = port;
    this.outgoing = new Outgoing(port, space, budgetBytes);
    this.incoming = new Incoming(port, space, budgetBytes, observer);
  }

  public Send newSend() {
    return new Send(outgoing, false);
  }

  /** Returns a send whose data does not leave until a receive has matched it. */
  public Send newSynchronousSend() {
    return new Send(outgoing, true);
  }

  /** Keeps buffers for messages like these, in case they come before their receives. */
  public void expectRepeatedly(List<Span> messages) {
    incoming.buffers.expect(messages, 1);
  }

  public void expectNoLonger(List<Span> messages) {
    incoming.buffers.expect(messages, -1);
  }

  public Receive newReceive() {
    return new Receive(incoming);
  }

  /** Returns the inbox to which the transport delivers this space's messages. */
  public Inbox inbox() {
    return incoming;
  }

  /** Takes a receiver's pull or credit. */
  public void onHandshake(Header header) {
    if (header.kind == Kind.PULL) {
      outgoing.onPull(header);
    } else {
      outgoing.onCredit(header);
    }
  }

  public void onMessage(int source, CancelMessage message) {
    if (message instanceof CancelMessage.Retract retract) {
      incoming.onRetract(source, retract);
    } else if (message instanceof CancelMessage.Retracted retracted) {
      outgoing.onRetracted(retracted.token());
    } else if (message instanceof CancelMessage.Withdrawn withdrawn) {
      incoming.onWithdrawn(source, withdrawn);
    } else if (message instanceof CancelMessage.Refused refused) {
      outgoing.onRefused(refused.token());
    }
  }

  public void tick() {
    outgoing.tick();
  }

  /** Returns what a receive would match now, or throws what it would fail with. */
  public @Nullable Status peek(int from, int tag) {
    Node<UnexpectedMessage> first = incoming.matcher.firstArrival(from, tag);
    if (first != null) {
      return new Status(first.item.source, first.item.tag, first.item.count);
    }
    if (from != ANY_SOURCE && port.isFailed(from)) {
      throw port.deathOf(from);
    }
    if (from == ANY_SOURCE && incoming.wildcardFailure != null) {
      throw Failure.copyOf(incoming.wildcardFailure);
    }
    return null;
  }

  /** Returns the element type of the message that {@link #peek} has just found. */
  public ElementType peekType(int from, int tag) {
    return Objects.requireNonNull(incoming.matcher.firstArrival(from, tag)).item.type;
  }

  /**
   * Shows an observer each waiting message with a tag. Returns true as soon as the observer refuses
   * one.
   */
  public boolean anyRefused(int tag, Observer observer) {
    for (Node<UnexpectedMessage> n = incoming.matcher.firstArrival(ANY_SOURCE, tag);
        n != null;
        n = n.next()) {
      if (!observer.admits(n.item.source, n.item.tag, n.item.stamp)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Fails the receives from {@code ANY_SOURCE}, both those pending and those to come. A null cause
   * lets such receives work again.
   */
  public void failWildcards(@Nullable RuntimeException cause) {
    incoming.wildcardFailure = cause;
    if (cause != null && pendingReceives() > 0) {
      incoming.failUnmatched(receive -> receive.from == ANY_SOURCE, cause);
    }
  }

  public void failUnmatched(RuntimeException cause) {
    incoming.failUnmatched(receive -> true, cause);
  }

  @Override
  public void onDeath(int rank) {
    incoming.dropUnfinished(rank);
    if (pendingReceives() + pendingSends() > 0) {
      RuntimeException death = port.deathOf(rank);
      incoming.failUnmatched(receive -> receive.from == rank, death);
      incoming.failMatched(receive -> receive.source == rank, death);
      outgoing.fail(peer -> peer == rank, death);
    }
  }

  @Override
  public void onEnd(RuntimeException cause) {
    incoming.ended = true;
    if (unreceived() + pendingReceives() + pendingSends() > 0) {
      incoming.dropAll();
      failUnmatched(cause);
      incoming.failMatched(receive -> true, cause);
      outgoing.fail(peer -> true, cause);
    }
  }

  public int pendingSends() {
    return outgoing.pending();
  }

  public int pendingReceives() {
    return incoming.pending();
  }

  public int unreceived() {
    return incoming.matcher.unexpectedCount();
  }
}
