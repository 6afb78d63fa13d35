package io.muster.runtime.matching;

import static io.muster.Communicator.ANY_SOURCE;
import static io.muster.Communicator.NO_RANK;

import io.muster.MismatchException;
import io.muster.MusterException;
import io.muster.runtime.control.Port;
import io.muster.runtime.control.Tokens;
import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.FrameBuffer;
import io.muster.runtime.data.Span;
import io.muster.runtime.event.OutOfHeapException;
import io.muster.runtime.matching.KeyedQueues.Node;
import io.muster.runtime.transport.Header;
import io.muster.runtime.transport.Inbox;
import io.muster.runtime.transport.Kind;
import io.muster.runtime.transport.Mailbox;
import io.muster.runtime.transport.OutboundMessage;
import io.muster.runtime.transport.Sink;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The receiving side of {@link Messaging}. The user's thread {@linkplain #start starts} receives
 * here, and the transport {@linkplain #open opens} messages here. Whichever of the two comes first
 * waits in the {@link Matcher} for the other.
 *
 * <p>After a match, an eager message's data goes straight into the receive, or is copied there if
 * it came early. For an envelope, this class sends a <em>pull</em>, which asks the sender for the
 * data. Guarded by the rank's lock.
 */
final class Incoming implements Inbox {
  private static final int MAX_SPARES = 64;

  final Port port;
  private final Mailbox mailbox;
  final Matcher matcher = new Matcher();
  final ArrivalBuffers buffers;
  private final byte space;
  private final EagerCredit budget;
  private final Messaging.Observer observer;
  private final Tokens<Receive> awaitingData = new Tokens<>();
  private final List<Receive> probes = new ArrayList<>();
  private final ArrayDeque<UnexpectedMessage> spareArrivals = new ArrayDeque<>(0);
  private final Envelope envelope = new Envelope();
  private final ArrayDeque<OutboundMessage> spareControls = new ArrayDeque<>(0);
  private long matches;

  /** What a wildcard receive throws while a death is not acknowledged. */
  @Nullable RuntimeException wildcardFailure;

  /** Whether the communicator has ended. */
  boolean ended;

  /**
   * A pull or a credit. Once the link has taken the message, the object is kept for the next one.
   */
  private final class Control extends OutboundMessage {
    @Override
    protected void onSent() {
      if (spareControls.size() < MAX_SPARES) {
        spareControls.push(this);
      }
    }
  }

  /**
   * An envelope that carries an array table, and is matched only once the whole table has come. The
   * sender's later messages are behind it in the lane, so none overtakes it. But between two of its
   * fragments the sender may die, or the communicator may end.
   */
  private final class EnvelopeWithTable extends Envelope implements Sink {
    EnvelopeWithTable(Header header) {
      read(header);
      arrayTable = new byte[header.count];
    }

    @Override
    public void accept(FrameBuffer frame, int at, int index, int bytes) {
      frame.bytes().get(at, arrayTable, index, bytes);
    }

    @Override
    public void complete() {
      if (!ended && !mailbox.isFailed(source)) {
        Sink unused = match(this, true);
      }
    }
  }

  Incoming(Port port, byte space, int budgetBytes, Messaging.Observer observer) {
    this.port = port;
    this.mailbox = port.mailbox();
    this.space = space;
    this.budget = new EagerCredit(budgetBytes);
    this.observer = observer;
    this.buffers = new ArrivalBuffers(budgetBytes);
  }

  void start(Receive receive) {
    if (receive.from == NO_RANK) {
      receive.end(null);
      return;
    }
    Node<UnexpectedMessage> waiting = matcher.firstArrival(receive.from, receive.tag);
    if (waiting != null) {
      take(waiting.item, receive);
    } else if (receive.from == ANY_SOURCE
        ? wildcardFailure != null
        : mailbox.isFailed(receive.from)) {
      receive.end(receive.from == ANY_SOURCE ? wildcardFailure : port.deathOf(receive.from));
    } else if (receive.probe) {
      probes.add(receive);
    } else {
      matcher.post(receive);
    }
  }

  private void take(UnexpectedMessage arrival, Receive receive) {
    if (receive.probe) {
      receive.note(arrival);
      receive.end(null);
    } else if (accepts(receive, arrival)) {
      matcher.remove(arrival);
      if (!hasRoom(receive, arrival)) {
        // The rest of the data may still be written into this arrival, so it is not recycled.
        return;
      } else if (!arrival.eager) {
        pull(arrival, receive);
        recycle(arrival);
      } else if (arrival.filled) {
        handOver(arrival, receive);
      } else {
        arrival.claimant = receive;
        receive.token = awaitingData.add(receive);
      }
    }
  }

  @Override
  public Sink open(int jvm, Header header, boolean whole) {
    if (header.kind == Kind.DATA) {
      Receive pulling = awaitingData.get(header.token);
      return pulling == null ? Sink.DISCARD : pulling;
    }
    if (header.kind == Kind.ENVELOPE && header.count > 0) {
      return new EnvelopeWithTable(header);
    }
    envelope.read(header);
    return match(envelope, whole);
  }

  private Sink match(Envelope message, boolean whole) {
    for (Receive receive; (receive = matcher.takeReceive(message.source, message.tag)) != null; ) {
      if (accepts(receive, message)) {
        if (!hasRoom(receive, message)) {
          return Sink.DISCARD;
        } else if (!message.eager) {
          pull(message, receive);
          return Sink.DISCARD;
        }
        if (!whole) {
          receive.token = awaitingData.add(receive);
        }
        return receive;
      }
    }
    return observer.admits(message.source, message.tag, message.stamp)
        ? keep(message)
        : Sink.DISCARD;
  }

  private Sink keep(Envelope message) {
    UnexpectedMessage arrival =
        spareArrivals.isEmpty() ? new UnexpectedMessage(this) : spareArrivals.pop();
    arrival.copyFrom(message);
    arrival.filled = false;
    arrival.claimant = null;
    if (arrival.eager) {
      arrival.reserve(message.type, message.count);
    }
    matcher.add(arrival);
    for (int i = probes.size() - 1; i >= 0; i--) {
      if (probes.get(i).matches(arrival.source, arrival.tag)) {
        take(arrival, probes.remove(i));
      }
    }
    return arrival.eager ? arrival : Sink.DISCARD;
  }

  /**
   * Tells whether a receive takes a message. A receive that cannot hold the message fails, and the
   * message stays for another receive.
   */
  private boolean accepts(Receive receive, Envelope message) {
    receive.note(message);
    if (message.type != receive.into.type()
        || message.count > receive.capacity
        || (receive.exact && message.count < receive.capacity)) {
      if (receive.takesAny) {
        receive.divert(message.type);
      } else if (receive.exact) {
        receive.drop(message.type, mismatch(receive, message));
      } else {
        receive.end(mismatch(receive, message));
        return false;
      }
    }
    matches++;
    return true;
  }

  private MismatchException mismatch(Receive receive, Envelope message) {
    return new MismatchException(
        "rank %s sent %s with tag %s, but rank %s receives into %s"
            .formatted(
                message.source,
                Envelope.describe(message.type, message.count),
                message.tag,
                port.rank(),
                Envelope.describe(receive.into.type(), receive.capacity)));
  }

  /**
   * Allocates the memory for a receive of an object or of a new array. If the heap has no room, the
   * receive fails, and so does the send if it is still waiting for a pull.
   */
  private boolean hasRoom(Receive receive, Envelope message) {
    try {
      receive.allocate(message.arrayTable);
      return true;
    } catch (OutOfMemoryError e) {
      refuse(receive, message, e);
      return false;
    }
  }

  private void refuse(Receive receive, Envelope message, OutOfMemoryError cause) {
    if (message.eager) {
      giveCredit(message.source, message.type, message.count);
    } else {
      port.sendControl(message.source, new CancelMessage.Refused(message.token));
    }
    receive.end(
        new OutOfHeapException(port.nameOf(port.rank()), message.type.bytes(message.count), cause));
  }

  private void pull(Envelope message, Receive receive) {
    receive.sendToken = message.token;
    receive.matchNumber = matches;
    receive.token = awaitingData.add(receive);
    OutboundMessage pull = control(Kind.PULL);
    pull.token = message.token;
    pull.tag = receive.token;
    mailbox.send(message.source, pull);
  }

  void handOver(UnexpectedMessage arrival, Receive receive) {
    if (!receive.hasFailed()) {
      Span.copy(arrival.data, 0, receive.into, receive.first, arrival.count);
      recycle(arrival);
      finish(receive);
    }
  }

  private void recycle(UnexpectedMessage arrival) {
    arrival.release();
    if (spareArrivals.size() < MAX_SPARES) {
      spareArrivals.push(arrival);
    }
  }

  void finish(Receive receive) {
    forget(receive);
    if (receive.eager) {
      giveCredit(receive.source, receive.into.type(), receive.count);
    }
    receive.end(null);
  }

  private void giveCredit(int source, ElementType type, int count) {
    int owed = budget.consume(source, EagerCredit.charge(type, count));
    if (owed > 0) {
      OutboundMessage credit = control(Kind.CREDIT);
      credit.argument = owed;
      mailbox.send(source, credit);
    }
  }

  private OutboundMessage control(Kind kind) {
    OutboundMessage outbound = spareControls.isEmpty() ? new Control() : spareControls.pop();
    outbound.kind = kind;
    outbound.code = space;
    return outbound;
  }

  private void forget(Receive receive) {
    if (receive.token != 0) {
      awaitingData.remove(receive.token);
      receive.token = 0;
    }
  }

  boolean cancel(Receive receive) {
    boolean unmatched = receive.probe ? probes.remove(receive) : matcher.unpost(receive);
    if (unmatched) {
      receive.end(new CancellationException("the receive was cancelled"));
    }
    return unmatched;
  }

  void onRetract(int source, CancelMessage.Retract retract) {
    if (dropEnvelope(source, retract.tag(), retract.token())) {
      port.sendControl(source, new CancelMessage.Retracted(retract.token()));
    }
  }

  private boolean dropEnvelope(int source, int tag, int token) {
    for (Node<UnexpectedMessage> n = matcher.firstArrival(source, tag); n != null; n = n.next()) {
      if (!n.item.eager && n.item.token == token) {
        matcher.remove(n.item);
        return true;
      }
    }
    return false;
  }

  /**
   * Handles a send that an interrupted sender has given up. A receive that had matched the message
   * goes back to waiting, if no program could tell that from a message that was never sent. The
   * receive fails instead if some of the data had left, if a later match has been made, or if other
   * receives are waiting.
   */
  void onWithdrawn(int source, CancelMessage.Withdrawn withdrawn) {
    if (dropEnvelope(source, withdrawn.tag(), withdrawn.token())) {
      return;
    }
    for (Receive receive : awaitingData.all()) {
      if (!receive.eager && receive.source == source && receive.sendToken == withdrawn.token()) {
        forget(receive);
        if (!withdrawn.dataBegun()
            && receive.matchNumber == matches
            && matcher.postedCount() == 0) {
          receive.unmatch();
          start(receive);
        } else {
          receive.end(
              new MusterException(
                  "rank %s was interrupted, and withdrew the message with tag %s that rank %s had begun to receive"
                      .formatted(source, withdrawn.tag(), port.rank())));
        }
        return;
      }
    }
  }

  void failUnmatched(Predicate<Receive> which, RuntimeException cause) {
    List<Receive> unmatched = matcher.receives();
    unmatched.addAll(probes);
    for (Receive receive : unmatched) {
      if (which.test(receive) && (matcher.unpost(receive) || probes.remove(receive))) {
        receive.end(cause);
      }
    }
  }

  void failMatched(Predicate<Receive> which, RuntimeException cause) {
    for (Receive receive : awaitingData.all()) {
      if (!receive.isSettled() && which.test(receive)) {
        forget(receive);
        receive.end(cause);
      }
    }
  }

  void dropAll() {
    matcher.arrivals().forEach(matcher::remove);
  }

  /**
   * Drops the messages from a dead rank whose data will never come. Later messages with the same
   * tag are dropped too, so that a receive never gets them out of order.
   */
  void dropUnfinished(int source) {
    Set<Integer> brokenTags = new HashSet<>();
    for (UnexpectedMessage arrival : matcher.arrivals()) {
      if (arrival.source == source && (!arrival.filled || brokenTags.contains(arrival.tag))) {
        brokenTags.add(arrival.tag);
        matcher.remove(arrival);
      }
    }
  }

  int pending() {
    return matcher.postedCount() + probes.size() + awaitingData.size();
  }

  /** Describes the oldest waiting message that has the receive's source or its tag. */
  String nearMiss(Receive receive) {
    for (UnexpectedMessage arrival : matcher.arrivals()) {
      if (receive.from == ANY_SOURCE
          || receive.from == arrival.source
          || receive.tag == arrival.tag) {
        return "%s from %s with tag %s"
            .formatted(Envelope.describe(arrival.type, arrival.count), arrival.source, arrival.tag);
      }
    }
    return "";
  }
}
