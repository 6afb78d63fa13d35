package io.muster.mpi.core;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.Message;
import io.muster.MismatchException;
import io.muster.Status;
import io.muster.mpi.core.Transfer.Started;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The sends, receives and probes of one {@link Context}. Wildcards and the null rank are Muster's:
 * {@link Communicator#ANY_SOURCE}, {@link Communicator#ANY_TAG} and {@link Communicator#NO_RANK}.
 *
 * <p>Muster leaves a message where it is if it does not fit its receive. MPI consumes it, and lets
 * packed bytes stand for any type. So a receive that meets such a message takes it in an array of
 * its own, and {@link Data#fill} then converts it or says what is wrong. A nonblocking receive does
 * that only when it is waited for, and only if no later receive has started, which might have taken
 * its message.
 */
public final class PointToPoint {
  private final Context context;
  private final AtomicInteger receives = new AtomicInteger();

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
    if (objects
        && mode == SendMode.STANDARD
        && data.length() > 0
        && peer(to) != Communicator.NO_RANK) {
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
    receives.incrementAndGet();
    try {
      return received(into, context.communicator().receive(into.slice(), peer, tag));
    } catch (MismatchException e) {
      return receiveMisfit(into, from, tag, e);
    }
  }

  public Started startReceive(Data into, int from, int tag) {
    int peer = source(from, tag);
    if (peer == Communicator.NO_RANK) {
      return Started.complete(Receipt.FROM_NO_RANK);
    } else if (into.wire() == Basic.OBJECT) {
      return context.session().objectMail().startReceive(context, into, peer, tag);
    }
    int number = receives.incrementAndGet();
    Event<Status> event = context.communicator().receiveAsync(into.slice(), peer, tag);
    return new Started(
        event,
        () -> {
          try {
            return received(into, event.await());
          } catch (MismatchException e) {
            if (receives.get() != number) {
              throw e;
            }
            return receiveMisfit(into, from, tag, e);
          }
        },
        event::cancel,
        false);
  }

  private Receipt received(Data into, Status status) {
    into.writeBack((int) status.length());
    return context.receipt(status.source(), status.tag(), status.length(), into.wire());
  }

  private Receipt receiveMisfit(Data into, int from, int tag, MismatchException misfit) {
    Taken taken = tryTake(from, tag);
    if (taken == null) {
      throw misfit;
    }
    return taken.deliver(into);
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
    int peer = source(from, tag);
    return peer == Communicator.NO_RANK
        ? Receipt.FROM_NO_RANK
        : probed(context.communicator().probe(peer, tag));
  }

  /** Returns null if no such message is there. */
  public @Nullable Receipt tryProbe(int from, int tag) {
    int peer = source(from, tag);
    return peer == Communicator.NO_RANK
        ? Receipt.FROM_NO_RANK
        : context.communicator().tryProbe(peer, tag).map(this::probed).orElse(null);
  }

  private Receipt probed(Status status) {
    return context.receipt(status.source(), status.tag(), status.length(), null);
  }

  /** Waits for a message of any type and length, and takes it. */
  public Taken take(int from, int tag) {
    Taken taken;
    do {
      probe(from, tag);
      taken = tryTake(from, tag);
    } while (taken == null);
    return taken;
  }

  /** Takes a message of any type and length, or returns null if none is there. */
  public synchronized @Nullable Taken tryTake(int from, int tag) {
    Receipt found = tryProbe(from, tag);
    if (found == null || from == Communicator.NO_RANK) {
      return found == null ? null : new Taken(new byte[0], found);
    }
    // Only a receive can tell a message's element type: it fails on every other.
    for (Basic basic : Basic.values()) {
      if (basic != Basic.OBJECT) {
        try {
          Message<?> message =
              context
                  .communicator()
                  .receiveArray(basic.arrayType(), peer(found.source()), found.tag());
          int length = Storage.capacity(message.value());
          return new Taken(
              message.value(), context.receipt(message.source(), message.tag(), length, basic));
        } catch (MismatchException expected) {
          // The message is still there.
        }
      }
    }
    throw ErrorClass.TYPE.error("rank %s has sent an object with sendObject", found.source());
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
