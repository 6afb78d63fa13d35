package io.muster.mpi.core;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.MismatchException;
import io.muster.Status;
import io.muster.WaitInterruptedException;
import io.muster.mpi.core.Transfer.Started;
import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Opaque;
import io.muster.runtime.data.Span;
import io.muster.runtime.facade.SpanCalls;
import io.muster.runtime.facade.SpanCalls.Match;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The sends, receives and probes of one {@link Context}. Wildcards and the null rank are Muster's:
 * {@link Communicator#ANY_SOURCE}, {@link Communicator#ANY_TAG} and {@link Communicator#NO_RANK}.
 *
 * <p>Muster's own receive leaves a message in the queue if its type or its length does not fit.
 * MPI's receive always takes the message, and lets packed bytes stand for any type. So receives
 * here use {@link SpanCalls#receiveAnyAsync}, which puts such a message in a new array. {@link
 * Data#fill} then converts that array, or says what is wrong.
 *
 * <p>A nonblocking receive writes the program's buffer at the moment its message has arrived, and
 * not when the program waits. A program may free the request, and learn from a later message that
 * the data must be there.
 */
public final class PointToPoint {
  private final Context context;

  PointToPoint(Context context) {
    this.context = context;
  }

  /** A message that has been taken out of the queue, for MPI's matched probes. */
  public record Taken(Object array, Receipt receipt) {
    public Receipt deliver(Data into) {
      into.fill(array);
      return receipt;
    }
  }

  public void send(Data data, int to, int tag, SendMode mode) {
    boolean objects = data.wire() == Basic.OBJECT;
    if (objects && mode == SendMode.STANDARD && peer(to) != Communicator.NO_RANK) {
      context.session().objectMail().sendBlocking(context, data, peer(to), checkTag(tag));
    } else if (objects || mode == SendMode.BUFFERED) {
      startSend(data, to, tag, mode).await();
    } else if (mode == SendMode.STANDARD) {
      context.communicator().send(data.slice(), peer(to), checkTag(tag));
    } else {
      context.communicator().sendSynchronous(data.slice(), peer(to), checkTag(tag));
    }
  }

  public Started startSend(Data data, int to, int tag, SendMode mode) {
    int peer = peer(to);
    checkTag(tag);
    if (peer == Communicator.NO_RANK) {
      return Started.COMPLETE;
    } else if (mode == SendMode.BUFFERED) {
      Data copy = Data.ofArray(data.toArray());
      // A program cannot know the size of its objects, and so cannot attach room for them.
      long bytes = data.wire() == Basic.OBJECT ? 0 : data.bytes();
      context.session().sendBuffer().send(bytes, () -> post(copy, peer, tag, false));
      return Started.COMPLETE;
    }
    Started send = Started.of(post(data, peer, tag, mode == SendMode.SYNCHRONOUS));
    // The objects have left on their own, so it is too late to take them back.
    return data.wire() == Basic.OBJECT
        ? new Started(send.event(), send.finish(), () -> false, false)
        : send;
  }

  private Event<?> post(Data data, int peer, int tag, boolean synchronous) {
    return data.wire() == Basic.OBJECT
        ? context.session().objectMail().send(context, data, peer, tag, synchronous)
        : synchronous
            ? context.communicator().sendSynchronousAsync(data.slice(), peer, tag)
            : context.communicator().sendAsync(data.slice(), peer, tag);
  }

  public Receipt receive(Data into, int from, int tag) {
    int peer = source(from, tag);
    if (peer == Communicator.NO_RANK) {
      return Receipt.FROM_NO_RANK;
    } else if (into.wire() == Basic.OBJECT) {
      return context.session().objectMail().receive(context, into, peer, tag);
    }
    try {
      return received(into, context.communicator().receive(into.slice(), peer, tag));
    } catch (MismatchException misfit) {
      return take(from, tag).deliver(into);
    }
  }

  public Started startReceive(Data into, int from, int tag) {
    int peer = source(from, tag);
    if (peer == Communicator.NO_RANK) {
      return Started.complete(Receipt.FROM_NO_RANK);
    } else if (into.wire() == Basic.OBJECT) {
      return context.session().objectMail().startReceive(context, into, peer, tag);
    }
    Event<Supplier<Receipt>> event =
        calls()
            .receiveAnyAsync(Opaque.contentOf(into.slice()), peer, tag, match -> land(into, match));
    return new Started(event, () -> event.await().get(), event::cancel, false);
  }

  /** Runs under Muster's lock, where nothing may throw. So the result throws any error later. */
  private Supplier<Receipt> land(Data into, Match match) {
    try {
      Receipt receipt =
          match.overflow() == null ? received(into, match.status()) : taken(match).deliver(into);
      return () -> receipt;
    } catch (RuntimeException e) {
      return () -> {
        discardObjects(match);
        throw e;
      };
    }
  }

  private Receipt received(Data into, Status status) {
    into.writeBack((int) status.length());
    return context.receipt(status.source(), status.tag(), status.length(), into.wire());
  }

  public Receipt sendReceive(Data data, int to, int sendTag, Data into, int from, int receiveTag) {
    source(from, receiveTag);
    Started send = startSend(data, to, sendTag, SendMode.STANDARD);
    Receipt receipt = receive(into, from, receiveTag);
    send.await();
    return receipt;
  }

  public Receipt sendReceiveReplace(Data data, int to, int sendTag, int from, int receiveTag) {
    return sendReceive(Data.ofArray(data.toArray()), to, sendTag, data, from, receiveTag);
  }

  public Receipt probe(int from, int tag) {
    Receipt found;
    // Muster's waiting probe does not tell the element type. Another thread may take its message.
    while ((found = tryProbe(from, tag)) == null) {
      context.communicator().probe(source(from, tag), tag);
    }
    return found;
  }

  /** Returns null if no such message is there. */
  public @Nullable Receipt tryProbe(int from, int tag) {
    int peer = source(from, tag);
    if (peer == Communicator.NO_RANK) {
      return Receipt.FROM_NO_RANK;
    }
    Match found = calls().peek(peer, tag);
    return found == null ? null : receiptOf(found);
  }

  private Receipt receiptOf(Match match) {
    Status status = match.status();
    Basic basic = Basic.ofElements(match.type());
    long length = basic == Basic.OBJECT ? ObjectMail.objectsOf(status) : status.length();
    return context.receipt(status.source(), status.tag(), length, basic);
  }

  /** Waits for a message of primitives, of any type and length, and takes it. */
  public Taken take(int from, int tag) {
    Taken taken;
    while ((taken = tryTake(from, tag)) == null) {
      probe(from, tag);
    }
    return taken;
  }

  /** Does what {@link #take} does if such a message is there, or returns null. */
  public @Nullable Taken tryTake(int from, int tag) {
    Receipt found = tryProbe(from, tag);
    if (found == null || from == Communicator.NO_RANK) {
      return found == null ? null : new Taken(new byte[0], found);
    }
    Event<Match> receive =
        calls().receiveAnyAsync(Span.EMPTY, peer(found.source()), found.tag(), any -> any);
    // It can be cancelled only if another thread has taken the message since the probe.
    if (receive.cancel()) {
      return null;
    }
    Match match = awaitMatched(receive);
    discardObjects(match);
    return taken(match);
  }

  /** The message has left the queue, so giving up at an interrupt would lose it. */
  private static Match awaitMatched(Event<Match> receive) {
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return receive.await();
        } catch (WaitInterruptedException e) {
          interrupted |= Thread.interrupted();
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** A receive of primitives may have taken a ticket, whose objects nobody else can fetch. */
  private void discardObjects(Match match) {
    if (match.type() == ElementType.OBJECT && match.overflow() instanceof byte[] ticket) {
      context.session().objectMail().discard(context, ticket, match.status());
    }
  }

  private Taken taken(Match match) {
    Receipt receipt = receiptOf(match);
    if (receipt.basic() == Basic.OBJECT && receipt.length() > 0) {
      throw ErrorClass.TYPE.error(
          "rank %s sent objects, which only a receive of OBJECT can take", receipt.source());
    }
    Object overflow = match.overflow();
    return new Taken(overflow == null || receipt.length() == 0 ? new byte[0] : overflow, receipt);
  }

  private SpanCalls calls() {
    return SpanCalls.of(context.communicator());
  }

  private int peer(int rank) {
    return rank == Communicator.NO_RANK ? rank : context.peer(rank);
  }

  private int source(int rank, int tag) {
    if (tag != Communicator.ANY_TAG) {
      checkTag(tag);
    }
    return rank == Communicator.ANY_SOURCE ? rank : peer(rank);
  }

  private static int checkTag(int tag) {
    if (tag < 0) {
      throw tag == Communicator.ANY_TAG
          ? ErrorClass.TAG.error("a send cannot have the tag ANY_TAG")
          : ErrorClass.TAG.error("the tag is %s, but tags are 0 or more", tag);
    }
    return tag;
  }
}
