package io.muster.mpi.core;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.Slice;
import io.muster.Status;
import io.muster.TaskFailedException;
import io.muster.mpi.core.Transfer.Started;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Sends arrays of objects from point to point. Thread-safe.
 *
 * <p>MPI lets a probe tell how many objects a message holds, and lets a send of objects be
 * synchronous. Muster's {@code sendObject} does neither. So the program's receive matches a
 * <em>ticket</em>: a slice with one long for each object, the first of which is a number. The
 * objects travel on a hidden duplicate of the world, with that number as their tag.
 */
final class ObjectMail {
  /** The upper half of a ticket's first long, which tells it from a message of longs. */
  private static final long MARK = 0x6f626a65L << Integer.SIZE;

  private final Communicator hidden;
  private final AtomicInteger tickets = new AtomicInteger();

  ObjectMail(Communicator hidden) {
    this.hidden = hidden;
  }

  Event<?> send(Context context, Data data, int peer, int tag, boolean synchronous) {
    long[] ticket = new long[data.length()];
    Event<Void> objects = null;
    if (ticket.length > 0) {
      objects = hidden.sendObjectAsync(data.toObjects(), context.worldRank(peer), number(ticket));
    }
    Event<Void> sent =
        synchronous
            ? context.communicator().sendSynchronousAsync(Slice.of(ticket), peer, tag)
            : context.communicator().sendAsync(Slice.of(ticket), peer, tag);
    return objects == null || objects.isDone() ? sent : Event.all(objects, sent);
  }

  /** The ticket goes first, so that the receiver takes it while the objects are being encoded. */
  void sendBlocking(Context context, Data data, int peer, int tag) {
    long[] ticket = new long[data.length()];
    int number = number(ticket);
    context.communicator().send(Slice.of(ticket), peer, tag);
    int receiver = context.worldRank(peer);
    try {
      hidden.sendObject(data.toObjects(), receiver, number);
    } catch (IllegalArgumentException cannotTravel) {
      // The ticket has left, and its receiver must not wait in vain.
      hidden.sendObject(null, receiver, number);
      throw cannotTravel;
    }
  }

  /** Writes a new number on a ticket, and returns it. */
  private int number(long[] ticket) {
    int number = tickets.getAndIncrement() & Integer.MAX_VALUE;
    ticket[0] = MARK | number;
    return number;
  }

  Receipt receive(Context context, Data into, int peer, int tag) {
    long[] ticket = new long[into.length()];
    Status status = context.communicator().receive(Slice.of(ticket), peer, tag);
    return redeem(context, into, ticket, status);
  }

  /**
   * A worker fetches the objects, since their sender may wait for that while the program does not.
   */
  Started startReceive(Context context, Data into, int peer, int tag) {
    long[] ticket = new long[into.length()];
    Event<Status> matched = context.communicator().receiveAsync(Slice.of(ticket), peer, tag);
    Event<Receipt> filled = matched.map(status -> redeem(context, into, ticket, status));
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

  private Receipt redeem(Context context, Data into, long[] ticket, Status status) {
    if (status.length() > 0) {
      int number = (int) ticket[0];
      if (ticket[0] - number != MARK || number < 0) {
        throw ErrorClass.TYPE.error("data of type LONG came for a buffer of OBJECT");
      }
      int sender = context.worldRank(status.source());
      Object[] objects = hidden.receiveObject(Object[].class, sender, number).value();
      if (objects == null) {
        throw ErrorClass.TYPE.error("rank %s sent objects that cannot travel", status.source());
      }
      into.fillObjects(objects);
    }
    return context.receipt(status.source(), status.tag(), status.length(), Basic.OBJECT);
  }
}
