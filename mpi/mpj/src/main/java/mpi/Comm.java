package mpi;

import io.muster.mpi.core.Context;
import io.muster.mpi.core.ContextHandle;
import io.muster.mpi.core.Contexts;
import io.muster.mpi.core.Data;
import io.muster.mpi.core.Holds;
import io.muster.mpi.core.Members;
import io.muster.mpi.core.PointToPoint;
import io.muster.mpi.core.Receipt;
import io.muster.mpi.core.SendMode;
import io.muster.mpi.core.Session;
import io.muster.mpi.core.Transfer;
import io.muster.mpi.core.Transfer.Started;
import java.util.function.Supplier;
import mpjbuf.Buffer;
import org.jspecify.annotations.Nullable;

/** A communicator, with its point-to-point calls. Thread-safe. */
public class Comm extends ContextHandle {
  /** What MPJ Express adds to each packed piece, and rounds its size to. */
  private static final int PACK_UNIT_BYTES = 8;

  public Group group;

  private final @Nullable Context context;
  private final Holds holds = new Holds();

  Comm(@Nullable Context context) {
    this.context = context;
    this.group = new Group(context == null ? Members.EMPTY : context.members());
  }

  @Override
  protected final Context context() {
    if (context == null) {
      throw new MPIException("the communicator is null: this rank is no member of it");
    }
    return context;
  }

  public int Size() throws MPIException {
    return context().size();
  }

  public int Rank() throws MPIException {
    return context().rank();
  }

  public Group Group() throws MPIException {
    return group;
  }

  public static int Compare(Comm first, Comm second) throws MPIException {
    return Calls.likeness(first.context().compare(second.context()));
  }

  /** Collective: returns a communicator of the same kind, with a message space of its own. */
  @Override
  public Object clone() throws MPIException {
    return Calls.get(() -> wrap(Contexts.duplicate(context())));
  }

  Comm wrap(Context duplicate) {
    return new Comm(duplicate);
  }

  /** Frees the communicator. Requests that were made on it go on working. */
  public void Free() throws MPIException {
    if (context != null) {
      holds.releaseHandle(context::free);
    }
  }

  public boolean Test_inter() throws MPIException {
    return context().isInter();
  }

  /** Returns {@link MPI#CART}, {@link MPI#GRAPH} or {@link MPI#UNDEFINED}. */
  public int Topo_test() throws MPIException {
    return Calls.UNDEFINED;
  }

  /** Collective over two groups, whose leaders find each other in this communicator. */
  public Intercomm Create_intercomm(Comm local, int localLeader, int remoteLeader, int tag)
      throws MPIException {
    return Calls.get(
        () ->
            new Intercomm(
                Contexts.connect(
                    local.context(), localLeader, context, remoteLeader, Calls.tagIn(tag))));
  }

  /** The only key is {@link MPI#TAG_UB}, and the value is an {@code Integer}. */
  public Object Attr_get(int key) throws MPIException {
    if (key != MPI.TAG_UB) {
      throw new MPIException("there is no attribute with the key " + key);
    }
    return Calls.FIRST_RESERVED_TAG - 1;
  }

  /** Does nothing, since a program cannot set an attribute. */
  public void Attr_delete(int key) throws MPIException {}

  /**
   * Ends every rank of the job, which exits with that code. The codes 0 and 75 become 1. Never
   * returns.
   */
  public void Abort(int code) throws MPIException {
    Session.abort(code, "Abort was called with the code " + code);
  }

  /** Returns when the buffer is free. A large message waits for its receive. */
  public void Send(Object buffer, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    sendIn(SendMode.STANDARD, buffer, offset, count, datatype, dest, tag);
  }

  public Request Isend(Object buffer, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    return new Request(
        Transfer.of(startSend(SendMode.STANDARD, buffer, offset, count, datatype, dest, tag)));
  }

  public Prequest Send_init(
      Object buffer, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    return prepare(() -> startSend(SendMode.STANDARD, buffer, offset, count, datatype, dest, tag));
  }

  /** Returns when a receive has matched the message, too. */
  public void Ssend(Object buffer, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    sendIn(SendMode.SYNCHRONOUS, buffer, offset, count, datatype, dest, tag);
  }

  public Request Issend(Object buffer, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    return new Request(
        Transfer.of(startSend(SendMode.SYNCHRONOUS, buffer, offset, count, datatype, dest, tag)));
  }

  public Prequest Ssend_init(
      Object buffer, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    return prepare(
        () -> startSend(SendMode.SYNCHRONOUS, buffer, offset, count, datatype, dest, tag));
  }

  /** Sends a copy, for which {@link MPI#Buffer_attach} must have given room. */
  public void Bsend(Object buffer, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    sendIn(SendMode.BUFFERED, buffer, offset, count, datatype, dest, tag);
  }

  public Request Ibsend(Object buffer, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    return new Request(
        Transfer.of(startSend(SendMode.BUFFERED, buffer, offset, count, datatype, dest, tag)));
  }

  public Prequest Bsend_init(
      Object buffer, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    return prepare(() -> startSend(SendMode.BUFFERED, buffer, offset, count, datatype, dest, tag));
  }

  /** Does what {@link #Send} does. */
  public void Rsend(Object buffer, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    sendIn(SendMode.STANDARD, buffer, offset, count, datatype, dest, tag);
  }

  public Request Irsend(Object buffer, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    return new Request(
        Transfer.of(startSend(SendMode.STANDARD, buffer, offset, count, datatype, dest, tag)));
  }

  public Prequest Rsend_init(
      Object buffer, int offset, int count, Datatype datatype, int dest, int tag)
      throws MPIException {
    return prepare(() -> startSend(SendMode.STANDARD, buffer, offset, count, datatype, dest, tag));
  }

  public Status Recv(Object buffer, int offset, int count, Datatype datatype, int source, int tag)
      throws MPIException {
    try {
      Status status =
          new Status(
              buffer instanceof Buffer packed
                  ? Packing.receive(messages(), packed, peer(source), Calls.tagIn(tag))
                  : messages()
                      .receive(
                          datatype.data(buffer, offset, count), peer(source), Calls.tagIn(tag)));
      status.emptyItems = count;
      return status;
    } catch (RuntimeException e) {
      throw Calls.failure(e);
    }
  }

  public Request Irecv(Object buffer, int offset, int count, Datatype datatype, int source, int tag)
      throws MPIException {
    return new Request(
        Transfer.of(startReceive(buffer, offset, count, datatype, source, tag)).holding(holds));
  }

  public Prequest Recv_init(
      Object buffer, int offset, int count, Datatype datatype, int source, int tag)
      throws MPIException {
    return prepare(() -> startReceive(buffer, offset, count, datatype, source, tag));
  }

  public Status Sendrecv(
      Object sendBuffer,
      int sendOffset,
      int sendCount,
      Datatype sendType,
      int dest,
      int sendTag,
      Object receiveBuffer,
      int receiveOffset,
      int receiveCount,
      Datatype receiveType,
      int source,
      int receiveTag)
      throws MPIException {
    try {
      return new Status(
          messages()
              .sendReceive(
                  outgoing(sendBuffer, sendOffset, sendCount, sendType),
                  peer(dest),
                  Calls.tagIn(sendTag),
                  receiveType.data(receiveBuffer, receiveOffset, receiveCount),
                  peer(source),
                  Calls.tagIn(receiveTag)));
    } catch (RuntimeException e) {
      throw Calls.failure(e);
    }
  }

  public Status Sendrecv_replace(
      Object buffer,
      int offset,
      int count,
      Datatype datatype,
      int dest,
      int sendTag,
      int source,
      int receiveTag)
      throws MPIException {
    try {
      return new Status(
          messages()
              .sendReceiveReplace(
                  datatype.data(buffer, offset, count),
                  peer(dest),
                  Calls.tagIn(sendTag),
                  peer(source),
                  Calls.tagIn(receiveTag)));
    } catch (RuntimeException e) {
      throw Calls.failure(e);
    }
  }

  public Status Probe(int source, int tag) throws MPIException {
    return Calls.get(() -> new Status(messages().probe(peer(source), Calls.tagIn(tag))));
  }

  /** Returns null if no such message is there. */
  public @Nullable Status Iprobe(int source, int tag) throws MPIException {
    try {
      Receipt found = messages().tryProbe(peer(source), Calls.tagIn(tag));
      return found == null ? null : new Status(found);
    } catch (RuntimeException e) {
      throw Calls.failure(e);
    }
  }

  /**
   * Returns the same size as MPJ Express, which is a little more than primitives need here. The
   * size of objects is not included.
   */
  public int Pack_size(int count, Datatype datatype) throws MPIException {
    long units = ((long) count * datatype.getByteSize() + PACK_UNIT_BYTES - 1) / PACK_UNIT_BYTES;
    return Math.toIntExact((units + 1) * PACK_UNIT_BYTES);
  }

  /**
   * Writes data at a position, and drops whatever lay beyond it. Returns the position after the
   * data.
   */
  public int Pack(
      Object buffer, int offset, int count, Datatype datatype, Buffer packed, int position)
      throws MPIException {
    return Calls.get(() -> Packing.pack(datatype.data(buffer, offset, count), packed, position));
  }

  /** Reads what one {@link #Pack} wrote at a position, and returns the next position. */
  public int Unpack(
      Buffer packed, int position, Object buffer, int offset, int count, Datatype datatype)
      throws MPIException {
    return Calls.get(() -> Packing.unpack(packed, position, datatype.data(buffer, offset, count)));
  }

  int peer(int rank) {
    return Calls.rankIn(rank);
  }

  private Prequest prepare(Supplier<Started> starter) {
    Prequest request = new Prequest(starter);
    holds.acquireUntilCollected(request);
    return request;
  }

  private PointToPoint messages() {
    return context().pointToPoint();
  }

  private static Data outgoing(Object buffer, int offset, int count, Datatype datatype) {
    return buffer instanceof Buffer packed
        ? Packing.contents(packed)
        : datatype.data(buffer, offset, count);
  }

  private void sendIn(
      SendMode mode, Object buffer, int offset, int count, Datatype datatype, int dest, int tag) {
    try {
      messages()
          .send(outgoing(buffer, offset, count, datatype), peer(dest), Calls.tagIn(tag), mode);
    } catch (RuntimeException e) {
      throw Calls.failure(e);
    }
  }

  private Started startSend(
      SendMode mode, Object buffer, int offset, int count, Datatype datatype, int dest, int tag) {
    try {
      return messages()
          .startSend(outgoing(buffer, offset, count, datatype), peer(dest), Calls.tagIn(tag), mode);
    } catch (RuntimeException e) {
      throw Calls.failure(e);
    }
  }

  private Started startReceive(
      Object buffer, int offset, int count, Datatype datatype, int source, int tag) {
    try {
      return buffer instanceof Buffer packed
          ? Packing.startReceive(messages(), packed, count, peer(source), Calls.tagIn(tag))
          : messages()
              .startReceive(datatype.data(buffer, offset, count), peer(source), Calls.tagIn(tag));
    } catch (RuntimeException e) {
      throw Calls.failure(e);
    }
  }
}
