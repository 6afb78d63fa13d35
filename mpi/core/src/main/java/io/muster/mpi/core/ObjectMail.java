package io.muster.mpi.core;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.MismatchException;
import io.muster.Status;
import io.muster.TaskFailedException;
import io.muster.mpi.core.Transfer.Started;
import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Span;
import io.muster.runtime.facade.SpanCalls;
import io.muster.runtime.facade.SpanCalls.Match;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Sends arrays of objects from point to point. Thread-safe.
 *
 * <p>MPI lets a probe tell how many objects a message holds, and lets a send of objects be
 * synchronous. Muster's {@code sendObject} does neither. So a send is two messages. The first is a
 * <em>ticket</em>, which the program's receive or probe matches. The objects follow on a hidden
 * duplicate of the world, with the ticket's number as their tag.
 *
 * <p>A ticket holds a mark, its number, and one unused byte for each object, so that its length
 * tells their count. It has the element type {@code OBJECT}, so that no receive of primitives
 * mistakes it for data.
 */
final class ObjectMail {
  /** Tells a ticket from an object that the program has sent with Muster's own API. */
  private static final int MARK = 0xffffff7f;

  private static final int HEAD_BYTES = 2 * Integer.BYTES;

  private final Communicator hidden;
  private final AtomicInteger tickets = new AtomicInteger();

  ObjectMail(Communicator hidden) {
    this.hidden = hidden;
  }

  /** Returns how many objects a ticket announces. */
  static long objectsOf(Status ticket) {
    return Math.max(0, ticket.length() - HEAD_BYTES);
  }

  Event<?> send(Context context, Data data, int peer, int tag, boolean synchronous) {
    int number = nextNumber();
    Event<Void> objects = null;
    if (data.length() > 0) {
      objects = hidden.sendObjectAsync(data.toObjects(), context.worldRank(peer), number);
    }
    SpanCalls calls = SpanCalls.of(context.communicator());
    Event<Void> sent =
        synchronous
            ? calls.sendSynchronousAsync(ticket(data, number), peer, tag)
            : calls.sendAsync(ticket(data, number), peer, tag);
    return objects == null || objects.isDone() ? sent : Event.all(objects, sent);
  }

  /** The ticket goes first, so that the receiver takes it while the objects are being encoded. */
  void sendBlocking(Context context, Data data, int peer, int tag) {
    int number = nextNumber();
    SpanCalls.of(context.communicator()).send(ticket(data, number), peer, tag);
    if (data.length() == 0) {
      return;
    }
    int receiver = context.worldRank(peer);
    try {
      hidden.sendObject(data.toObjects(), receiver, number);
    } catch (IllegalArgumentException cannotTravel) {
      // The ticket has left, and its receiver must not wait in vain.
      hidden.sendObject(null, receiver, number);
      throw cannotTravel;
    }
  }

  private int nextNumber() {
    return tickets.getAndIncrement() & Integer.MAX_VALUE;
  }

  private static Span ticket(Data data, int number) {
    byte[] ticket = roomForTicket(data);
    putInt(ticket, 0, MARK);
    putInt(ticket, Integer.BYTES, number);
    return Span.ofObject(ticket);
  }

  private static byte[] roomForTicket(Data data) {
    return new byte[Data.toLength((long) HEAD_BYTES + data.length())];
  }

  Receipt receive(Context context, Data into, int peer, int tag) {
    byte[] ticket = roomForTicket(into);
    Status status;
    try {
      status = SpanCalls.of(context.communicator()).receive(Span.ofObject(ticket), peer, tag);
    } catch (MismatchException misfit) {
      // The message is still there. MPI takes it, and then says what is wrong.
      return startReceive(context, into, peer, tag).await();
    }
    return redeem(context, into, ticket, status);
  }

  /**
   * A worker fetches the objects as soon as the ticket has come. A sender of large objects waits
   * for that, and the program may not wait for this receive until much later.
   */
  Started startReceive(Context context, Data into, int peer, int tag) {
    byte[] ticket = roomForTicket(into);
    Event<Match> matched =
        SpanCalls.of(context.communicator())
            .receiveAnyAsync(Span.ofObject(ticket), peer, tag, match -> match);
    Event<Receipt> filled = matched.map(match -> redeemAny(context, into, ticket, match));
    return new Started(
        filled,
        () -> {
          try {
            return filled.await();
          } catch (TaskFailedException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
          }
        },
        matched::cancel,
        false);
  }

  private Receipt redeemAny(Context context, Data into, byte[] ticket, Match match) {
    Status status = match.status();
    if (match.type() == ElementType.OBJECT) {
      return redeem(
          context, into, match.overflow() instanceof byte[] longer ? longer : ticket, status);
    } else if (status.length() > 0) {
      throw ErrorClass.TYPE.error(
          "data of type %s came for a buffer of OBJECT", Basic.ofElements(match.type()));
    }
    return context.receipt(status.source(), status.tag(), 0, Basic.OBJECT);
  }

  private static boolean isTicket(byte[] message, Status status) {
    return status.length() >= HEAD_BYTES && intAt(message, 0) == MARK;
  }

  // A ByteBuffer or a VarHandle would cost more than the ticket's send until the JIT has inlined
  // it.
  private static void putInt(byte[] bytes, int at, int value) {
    bytes[at] = (byte) (value >> 24);
    bytes[at + 1] = (byte) (value >> 16);
    bytes[at + 2] = (byte) (value >> 8);
    bytes[at + 3] = (byte) value;
  }

  private static int intAt(byte[] bytes, int at) {
    return bytes[at] << 24
        | (bytes[at + 1] & 0xff) << 16
        | (bytes[at + 2] & 0xff) << 8
        | (bytes[at + 3] & 0xff);
  }

  private static int numberOf(byte[] ticket) {
    return intAt(ticket, Integer.BYTES);
  }

  /** Drops the objects that a ticket announces, so that their sender does not wait for ever. */
  void discard(Context context, byte[] ticket, Status status) {
    if (isTicket(ticket, status) && objectsOf(status) > 0) {
      var unused =
          hidden.receiveObjectAsync(
              Object[].class, context.worldRank(status.source()), numberOf(ticket));
    }
  }

  /** Fetches the objects that a ticket announces. */
  private Receipt redeem(Context context, Data into, byte[] ticket, Status status) {
    if (!isTicket(ticket, status)) {
      throw ErrorClass.TYPE.error(
          "rank %s has sent an object with sendObject, which only receiveObject can take",
          status.source());
    }
    long count = objectsOf(status);
    if (count > 0) {

      int sender = context.worldRank(status.source());
      Object[] objects = hidden.receiveObject(Object[].class, sender, numberOf(ticket)).value();
      if (objects == null) {
        throw ErrorClass.TYPE.error("rank %s sent objects that cannot travel", status.source());
      }
      into.fillObjects(objects);
    }
    return context.receipt(status.source(), status.tag(), count, Basic.OBJECT);
  }
}
