package mpi;

import io.muster.mpi.core.Cartesian;
import io.muster.mpi.core.Combiner;
import io.muster.mpi.core.Context;
import io.muster.mpi.core.ContextHandle;
import io.muster.mpi.core.Contexts;
import io.muster.mpi.core.Data;
import io.muster.mpi.core.Elementwise;
import io.muster.mpi.core.ErrorClass;
import io.muster.mpi.core.Graph;
import io.muster.mpi.core.Holds;
import io.muster.mpi.core.Joined;
import io.muster.mpi.core.Neighbourhood;
import io.muster.mpi.core.PointToPoint;
import io.muster.mpi.core.SendMode;
import io.muster.mpi.core.Session;
import io.muster.mpi.core.Topology;
import io.muster.mpi.core.Transfer;
import io.muster.mpi.core.Transfer.Started;
import java.nio.Buffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A communicator. A constructor returns one that {@link #isNull} on a rank that is no member of the
 * result. Thread-safe.
 */
public class Comm extends ContextHandle implements Freeable, Cloneable {
  /** Makes {@link Intracomm#splitType} put the ranks of one host together. */
  public static final int TYPE_SHARED = 0;

  final Errors errors = new Errors(MPI.ERRORS_ARE_FATAL);
  private final Attributes attributes = new Attributes(Attributes.Owner.COMMUNICATOR);
  private final Map<String, String> hints = new ConcurrentHashMap<>();
  private final Holds holds = new Holds();
  private volatile String name = "";
  private volatile @Nullable Context context;

  /**
   * A duplicate that carries the collectives which are built from plain messages. Only an
   * intercommunicator and a communicator with a topology have one.
   */
  private @Nullable Context hidden;

  private @Nullable Request duplication;

  Comm() {}

  /** Returns a null communicator of this one's class. */
  Comm blank() {
    return new Comm();
  }

  final void predefine(String predefinedName, Context predefined) {
    name = predefinedName;
    context = predefined;
  }

  @Override
  protected final Context context() {
    Session.current();
    Context known = context;
    if (known == null) {
      throw ErrorClass.COMM.error("the communicator is null or has been freed");
    }
    return known;
  }

  static Context contextOrThrow(@Nullable Comm comm) {
    if (comm == null) {
      throw ErrorClass.COMM.error("the communicator is null");
    }
    return comm.context();
  }

  /** Runs a collective constructor, and puts its result behind a new handle. */
  final <C extends Comm> C construct(C handle, Function<Context, @Nullable Context> constructor)
      throws MPIException {
    Comm made = handle;
    made.errors.set(errors.handler());
    errors.run(
        () -> {
          Context result = constructor.apply(context());
          if (result != null && (result.isInter() || result.topology() != null)) {
            made.hidden = Contexts.duplicate(result);
          }
          made.context = result;
        });
    return handle;
  }

  private Comm duplicate(Map<String, String> newHints, boolean blocking) throws MPIException {
    Comm copy = construct(blank(), from -> blocking ? Contexts.duplicate(from) : null);
    copy.hints.putAll(newHints);
    copy.attributes.copyFrom(attributes);
    if (!blocking) {
      copy.duplication = start(() -> startDuplicate(copy));
    }
    return copy;
  }

  private Started startDuplicate(Comm copy) {
    Contexts.Starting shown = Contexts.startDuplicate(context());
    copy.context = shown.context();
    if (hidden == null) {
      return shown.started();
    }
    Contexts.Starting unseen = Contexts.startDuplicate(context());
    copy.hidden = unseen.context();
    return Joined.of(List.of(shown.started(), unseen.started()));
  }

  /** Does what {@link #dup} does, with an unchecked exception. */
  @Override
  public Comm clone() {
    try {
      return dup();
    } catch (MPIException e) {
      throw Errors.unchecked(e);
    }
  }

  /** Collective: returns a communicator with the same members, topology, attributes and hints. */
  public Comm dup() throws MPIException {
    return duplicate(hints, true);
  }

  /** Starts {@link #dup}. The result can be used once its {@link #getRequest} has completed. */
  public Comm iDup() throws MPIException {
    return duplicate(hints, false);
  }

  /** Does what {@link #dup} does, and gives the result other hints. */
  public Comm dupWithInfo(Info info) throws MPIException {
    return duplicate(Info.hintsOf(info), true);
  }

  /** Returns the request of the {@link #iDup} that made this communicator, or null. */
  public final @Nullable Request getRequest() {
    return duplication;
  }

  /** Frees the communicator. Operations under way on it go on. */
  @Override
  public final void free() throws MPIException {
    errors.run(
        () -> {
          Context freed = context();
          if (equals(MPI.COMM_WORLD) || equals(MPI.COMM_SELF)) {
            throw ErrorClass.COMM.error("%s cannot be freed", name);
          }
          context = null;
          holds.releaseHandle(
              () -> Stream.of(freed, hidden).filter(Objects::nonNull).forEach(Context::free));
        });
  }

  /** Collective: waits for every member, then frees the communicator. */
  public final void disconnect() throws MPIException {
    barrier();
    free();
  }

  /** Tells whether this rank is no member, or has freed the communicator. */
  public final boolean isNull() {
    return context == null;
  }

  /** Returns the number of ranks in the caller's group. */
  public final int getSize() throws MPIException {
    return checked().size();
  }

  /** Returns the caller's rank in its group. */
  public final int getRank() throws MPIException {
    return checked().rank();
  }

  /** Returns the caller's group. */
  public final Group getGroup() throws MPIException {
    return new Group(checked().members());
  }

  /** Tells whether the communicator has two groups. */
  public final boolean isInter() throws MPIException {
    return checked().isInter();
  }

  /**
   * Returns {@link MPI#CART}, {@link MPI#GRAPH}, {@link MPI#DIST_GRAPH} or {@link MPI#UNDEFINED}.
   */
  public final int getTopology() throws MPIException {
    Topology topology = checked().topology();
    if (topology == null) {
      return MPI.UNDEFINED;
    }
    return topology instanceof Cartesian
        ? MPI.CART
        : topology instanceof Graph ? MPI.GRAPH : MPI.DIST_GRAPH;
  }

  final Context checked() throws MPIException {
    try {
      return context();
    } catch (RuntimeException e) {
      throw errors.raise(e);
    }
  }

  final <T extends Topology> T topology(Class<T> kind, String constructor) {
    Topology topology = context().topology();
    if (!kind.isInstance(topology)) {
      throw ErrorClass.TOPOLOGY.error("the communicator does not come from %s", constructor);
    }
    return kind.cast(topology);
  }

  /**
   * Returns {@link MPI#IDENT}, {@link MPI#CONGRUENT}, {@link MPI#SIMILAR} or {@link MPI#UNEQUAL}.
   */
  public static int compare(Comm first, Comm second) throws MPIException {
    return Errors.general()
        .call(() -> Numbers.fromLikeness(contextOrThrow(first).compare(contextOrThrow(second))));
  }

  /**
   * Collective over two groups: joins {@code local} and another communicator. Their leaders meet in
   * this one, where the other is {@code remoteLeader}.
   */
  public final Intercomm createIntercomm(Comm local, int localLeader, int remoteLeader, int tag)
      throws MPIException {
    return local.construct(
        new Intercomm(), own -> Contexts.connect(own, localLeader, context, remoteLeader, tag));
  }

  /** Ends every rank of the job, which exits with that code. The codes 0 and 75 become 1. */
  public final void abort(int code) throws MPIException {
    Errors.abort(code, "MPI_ABORT", "the program ends the job with code " + code);
  }

  /** Sets what an error on this communicator does. */
  public final void setErrhandler(Errhandler handler) throws MPIException {
    errors.set(handler);
  }

  /** Returns what an error on this communicator does. */
  public final Errhandler getErrhandler() throws MPIException {
    return errors.handler();
  }

  /** Ends the job with that code, unless the handler is {@link MPI#ERRORS_RETURN}. */
  public void callErrhandler(int code) throws MPIException {
    errors.invoke(code);
  }

  /** Adds hints to this communicator's. */
  public final void setInfo(Info info) throws MPIException {
    hints.putAll(Info.hintsOf(info));
  }

  /** Returns a copy of this communicator's hints. */
  public final Info getInfo() throws MPIException {
    return new Info(hints, false);
  }

  /** Names this communicator, on this rank. */
  public final void setName(String name) throws MPIException {
    this.name = name;
  }

  /** Returns this communicator's name, which may be empty. */
  public final String getName() throws MPIException {
    return name;
  }

  /** Returns a new key for attributes of communicators. */
  public static int createKeyval() throws MPIException {
    return Attributes.createKey(Attributes.Owner.COMMUNICATOR);
  }

  /** Frees a key. Values that were set under it stay. */
  public static void freeKeyval(int key) throws MPIException {
    Attributes.freeKey(Attributes.Owner.COMMUNICATOR, key);
  }

  /** Keeps a copy of a serializable value under a key. */
  public final void setAttr(int key, @Nullable Object value) throws MPIException {
    errors.run(() -> attributes.set(key, value));
  }

  /** Returns a copy of the value under a key, or null if there is none. */
  public final @Nullable Object getAttr(int key) throws MPIException {
    return errors.call(() -> Environment.attribute(key).orElseGet(() -> attributes.get(key)));
  }

  /** Removes the value under a key. */
  public final void deleteAttr(int key) throws MPIException {
    errors.run(() -> attributes.delete(key));
  }

  // Messages

  final PointToPoint messages() {
    return context().pointToPoint();
  }

  final Request start(Supplier<Started> operation) throws MPIException {
    return new Request(errors, Transfer.of(errors.call(operation)).holding(holds));
  }

  private Prequest prepare(Supplier<Supplier<Started>> starter) throws MPIException {
    return new Prequest(errors, Transfer.persistent(errors.call(starter)).holding(holds));
  }

  private void send(Object data, int count, Datatype type, int to, int tag, SendMode mode)
      throws MPIException {
    try {
      messages().send(Datatype.data(data, count, type), Numbers.toPeer(to), tag, mode);
    } catch (RuntimeException e) {
      throw errors.raise(e);
    }
  }

  /**
   * Returns what starts a send. It keeps the datatype's layout and not the datatype, which the
   * program may free before it starts a persistent send. A send that has started needs no hold on
   * the communicator, since Muster's sends go on after a close.
   */
  private Supplier<Started> sender(
      Buffer buffer, int count, Datatype type, int to, int tag, SendMode mode) {
    PointToPoint messages = messages();
    Data data = Datatype.data(buffer, count, type);
    return () -> messages.startSend(data, Numbers.toPeer(to), tag, mode);
  }

  private Supplier<Started> receiver(Buffer buffer, int count, Datatype type, int from, int tag) {
    PointToPoint messages = messages();
    Data into = Datatype.data(buffer, count, type);
    return () -> messages.startReceive(into, Numbers.toSource(from), Numbers.toTag(tag));
  }

  /** Sends a message, and returns when the buffer is free. */
  public final void send(Object data, int count, Datatype type, int to, int tag)
      throws MPIException {
    send(data, count, type, to, tag, SendMode.STANDARD);
  }

  /** Starts {@link #send}. */
  public final Request iSend(Buffer data, int count, Datatype type, int to, int tag)
      throws MPIException {
    return Request.start(errors, () -> sender(data, count, type, to, tag, SendMode.STANDARD).get());
  }

  /** Prepares {@link #send}, to be started many times. */
  public final Prequest sendInit(Buffer data, int count, Datatype type, int to, int tag)
      throws MPIException {
    return prepare(() -> sender(data, count, type, to, tag, SendMode.STANDARD));
  }

  /** Sends a copy, for which {@link MPI#attachBuffer} must have given room, and returns at once. */
  public final void bSend(Object data, int count, Datatype type, int to, int tag)
      throws MPIException {
    send(data, count, type, to, tag, SendMode.BUFFERED);
  }

  /** Starts {@link #bSend}. */
  public final Request ibSend(Buffer data, int count, Datatype type, int to, int tag)
      throws MPIException {
    return Request.start(errors, () -> sender(data, count, type, to, tag, SendMode.BUFFERED).get());
  }

  /** Prepares {@link #bSend}, to be started many times. */
  public final Prequest bSendInit(Buffer data, int count, Datatype type, int to, int tag)
      throws MPIException {
    return prepare(() -> sender(data, count, type, to, tag, SendMode.BUFFERED));
  }

  /** Sends a message, and returns once a receive has matched it. */
  public final void sSend(Object data, int count, Datatype type, int to, int tag)
      throws MPIException {
    send(data, count, type, to, tag, SendMode.SYNCHRONOUS);
  }

  /** Starts {@link #sSend}. */
  public final Request isSend(Buffer data, int count, Datatype type, int to, int tag)
      throws MPIException {
    return Request.start(
        errors, () -> sender(data, count, type, to, tag, SendMode.SYNCHRONOUS).get());
  }

  /** Prepares {@link #sSend}, to be started many times. */
  public final Prequest sSendInit(Buffer data, int count, Datatype type, int to, int tag)
      throws MPIException {
    return prepare(() -> sender(data, count, type, to, tag, SendMode.SYNCHRONOUS));
  }

  /** Does what {@link #send} does; the receive need not have been posted. */
  public final void rSend(Object data, int count, Datatype type, int to, int tag)
      throws MPIException {
    send(data, count, type, to, tag, SendMode.STANDARD);
  }

  /** Starts {@link #rSend}. */
  public final Request irSend(Buffer data, int count, Datatype type, int to, int tag)
      throws MPIException {
    return Request.start(errors, () -> sender(data, count, type, to, tag, SendMode.STANDARD).get());
  }

  /** Prepares {@link #rSend}, to be started many times. */
  public final Prequest rSendInit(Buffer data, int count, Datatype type, int to, int tag)
      throws MPIException {
    return prepare(() -> sender(data, count, type, to, tag, SendMode.STANDARD));
  }

  /** Waits for a message of at most {@code count} items, and writes it to the buffer. */
  public final Status recv(Object into, int count, Datatype type, int from, int tag)
      throws MPIException {
    try {
      return new Status(
          messages()
              .receive(
                  Datatype.data(into, count, type), Numbers.toSource(from), Numbers.toTag(tag)));
    } catch (RuntimeException e) {
      throw errors.raise(e);
    }
  }

  /** Starts {@link #recv}. */
  public final Request iRecv(Buffer into, int count, Datatype type, int from, int tag)
      throws MPIException {
    return start(() -> receiver(into, count, type, from, tag).get());
  }

  /** Prepares {@link #recv}, to be started many times. */
  public final Prequest recvInit(Buffer into, int count, Datatype type, int from, int tag)
      throws MPIException {
    return prepare(() -> receiver(into, count, type, from, tag));
  }

  /** Sends and receives at once, so that a ring of these cannot deadlock. */
  public final Status sendRecv(
      Object data,
      int sendCount,
      Datatype sendType,
      int to,
      int sendTag,
      Object into,
      int receiveCount,
      Datatype receiveType,
      int from,
      int receiveTag)
      throws MPIException {
    return new Status(
        errors.call(
            () ->
                messages()
                    .sendReceive(
                        Datatype.data(data, sendCount, sendType),
                        Numbers.toPeer(to),
                        sendTag,
                        Datatype.data(into, receiveCount, receiveType),
                        Numbers.toSource(from),
                        Numbers.toTag(receiveTag))));
  }

  /** Does what {@link #sendRecv} does, with one buffer for both. */
  public final Status sendRecvReplace(
      Object buffer, int count, Datatype type, int to, int sendTag, int from, int receiveTag)
      throws MPIException {
    return new Status(
        errors.call(
            () ->
                messages()
                    .sendReceiveReplace(
                        Datatype.data(buffer, count, type),
                        Numbers.toPeer(to),
                        sendTag,
                        Numbers.toSource(from),
                        Numbers.toTag(receiveTag))));
  }

  /** Waits for a message that a receive would match, and leaves it there. */
  public final Status probe(int from, int tag) throws MPIException {
    return new Status(
        errors.call(() -> messages().probe(Numbers.toSource(from), Numbers.toTag(tag))));
  }

  /** Does what {@link #probe} does if such a message is there, or returns null. */
  public final @Nullable Status iProbe(int from, int tag) throws MPIException {
    return errors.call(
        () -> Status.of(messages().tryProbe(Numbers.toSource(from), Numbers.toTag(tag))));
  }

  /**
   * Writes items side by side into bytes from a position on, and returns the position after them.
   */
  public final int pack(Object data, int count, Datatype type, byte[] packed, int position)
      throws MPIException {
    return errors.call(() -> Datatype.data(data, count, type).pack(packed, position));
  }

  /** Reads what {@link #pack} wrote at a position, and returns the position after it. */
  public final int unpack(byte[] packed, int position, Object into, int count, Datatype type)
      throws MPIException {
    return errors.call(() -> Datatype.data(into, count, type).unpack(packed, position));
  }

  /** Returns how many bytes {@link #pack} writes for so many items. */
  public final int packSize(int count, Datatype type) throws MPIException {
    return errors.call(() -> Math.toIntExact(count * Datatype.mapOf(type).size()));
  }

  // Collectives

  final void complete(Supplier<Started> operation) throws MPIException {
    try {
      operation.get().await();
    } catch (RuntimeException e) {
      throw errors.raise(e);
    }
  }

  private CollectiveCalls calls(boolean blocking) {
    Context own = context();
    return hidden != null && own.isInter() ? new InterCalls(hidden) : new IntraCalls(own, blocking);
  }

  private Neighbourhood neighbours() {
    Context own = context();
    return new Neighbourhood(hidden != null ? hidden : own);
  }

  /** Waits until every member has called it. */
  public final void barrier() throws MPIException {
    complete(() -> context().collectives(true).barrier());
  }

  /** Starts {@link #barrier}. */
  public final Request iBarrier() throws MPIException {
    return start(() -> context().collectives(false).barrier());
  }

  /** Copies the root's buffer into everyone else's. */
  public final void bcast(Object buffer, int count, Datatype type, int root) throws MPIException {
    complete(() -> calls(true).broadcast(Side.of(buffer, count, type), root));
  }

  /** Starts {@link #bcast}. */
  public final Request iBcast(Buffer buffer, int count, Datatype type, int root)
      throws MPIException {
    return start(() -> calls(false).broadcast(Side.of(buffer, count, type), root));
  }

  /** Lays the members' equal blocks in rank order at the root. */
  public final void gather(
      Object data,
      int sendCount,
      Datatype sendType,
      Object into,
      int receiveCount,
      Datatype receiveType,
      int root)
      throws MPIException {
    complete(
        () ->
            calls(true)
                .gather(
                    Side.of(data, sendCount, sendType),
                    Side.of(into, receiveCount, receiveType),
                    root));
  }

  /** Starts {@link #gather(Object, int, Datatype, Object, int, Datatype, int)}. */
  public final Request iGather(
      Buffer data,
      int sendCount,
      Datatype sendType,
      Buffer into,
      int receiveCount,
      Datatype receiveType,
      int root)
      throws MPIException {
    return start(
        () ->
            calls(false)
                .gather(
                    Side.of(data, sendCount, sendType),
                    Side.of(into, receiveCount, receiveType),
                    root));
  }

  /** Gathers in place: the root's buffer holds its own block, and gets the others. */
  public final void gather(Object buffer, int count, Datatype type, int root) throws MPIException {
    complete(() -> calls(true).gather(null, Side.of(buffer, count, type), root));
  }

  /** Starts {@link #gather(Object, int, Datatype, int)}. */
  public final Request iGather(Buffer buffer, int count, Datatype type, int root)
      throws MPIException {
    return start(() -> calls(false).gather(null, Side.of(buffer, count, type), root));
  }

  /** Gathers blocks of any lengths, to any places at the root. */
  public final void gatherv(
      Object data,
      int sendCount,
      Datatype sendType,
      Object into,
      int[] receiveCounts,
      int[] receiveDisplacements,
      Datatype receiveType,
      int root)
      throws MPIException {
    complete(
        () ->
            calls(true)
                .gather(
                    Side.of(data, sendCount, sendType),
                    Side.of(into, receiveCounts, receiveDisplacements, receiveType),
                    root));
  }

  /** Starts {@link #gatherv(Object, int, Datatype, Object, int[], int[], Datatype, int)}. */
  public final Request iGatherv(
      Buffer data,
      int sendCount,
      Datatype sendType,
      Buffer into,
      int[] receiveCounts,
      int[] receiveDisplacements,
      Datatype receiveType,
      int root)
      throws MPIException {
    return start(
        () ->
            calls(false)
                .gather(
                    Side.of(data, sendCount, sendType),
                    Side.of(into, receiveCounts, receiveDisplacements, receiveType),
                    root));
  }

  /** Makes the root's part of a {@code gatherv} in place. */
  public final void gatherv(
      Object buffer, int[] counts, int[] displacements, Datatype type, int root)
      throws MPIException {
    complete(() -> calls(true).gather(null, Side.of(buffer, counts, displacements, type), root));
  }

  /** Starts {@link #gatherv(Object, int[], int[], Datatype, int)}. */
  public final Request iGatherv(
      Buffer buffer, int[] counts, int[] displacements, Datatype type, int root)
      throws MPIException {
    return start(
        () -> calls(false).gather(null, Side.of(buffer, counts, displacements, type), root));
  }

  /** Makes the part of a {@code gatherv} of a rank that is not the root. */
  public final void gatherv(Object buffer, int count, Datatype type, int root) throws MPIException {
    complete(() -> calls(true).gather(Side.of(buffer, count, type), Side.ABSENT, root));
  }

  /** Starts {@link #gatherv(Object, int, Datatype, int)}. */
  public final Request iGatherv(Buffer buffer, int count, Datatype type, int root)
      throws MPIException {
    return start(() -> calls(false).gather(Side.of(buffer, count, type), Side.ABSENT, root));
  }

  /** Gives each member one of the root's equal blocks. */
  public final void scatter(
      Object data,
      int sendCount,
      Datatype sendType,
      Object into,
      int receiveCount,
      Datatype receiveType,
      int root)
      throws MPIException {
    complete(
        () ->
            calls(true)
                .scatter(
                    Side.of(data, sendCount, sendType),
                    Side.of(into, receiveCount, receiveType),
                    root));
  }

  /** Starts {@link #scatter(Object, int, Datatype, Object, int, Datatype, int)}. */
  public final Request iScatter(
      Buffer data,
      int sendCount,
      Datatype sendType,
      Buffer into,
      int receiveCount,
      Datatype receiveType,
      int root)
      throws MPIException {
    return start(
        () ->
            calls(false)
                .scatter(
                    Side.of(data, sendCount, sendType),
                    Side.of(into, receiveCount, receiveType),
                    root));
  }

  /** Scatters in place: the root's own block stays where it is. */
  public final void scatter(Object buffer, int count, Datatype type, int root) throws MPIException {
    complete(() -> calls(true).scatter(Side.of(buffer, count, type), null, root));
  }

  /** Starts {@link #scatter(Object, int, Datatype, int)}. */
  public final Request iScatter(Buffer buffer, int count, Datatype type, int root)
      throws MPIException {
    return start(() -> calls(false).scatter(Side.of(buffer, count, type), null, root));
  }

  /** Scatters blocks of any lengths, from any places at the root. */
  public final void scatterv(
      Object data,
      int[] sendCounts,
      int[] sendDisplacements,
      Datatype sendType,
      Object into,
      int receiveCount,
      Datatype receiveType,
      int root)
      throws MPIException {
    complete(
        () ->
            calls(true)
                .scatter(
                    Side.of(data, sendCounts, sendDisplacements, sendType),
                    Side.of(into, receiveCount, receiveType),
                    root));
  }

  /** Starts {@link #scatterv(Object, int[], int[], Datatype, Object, int, Datatype, int)}. */
  public final Request iScatterv(
      Buffer data,
      int[] sendCounts,
      int[] sendDisplacements,
      Datatype sendType,
      Buffer into,
      int receiveCount,
      Datatype receiveType,
      int root)
      throws MPIException {
    return start(
        () ->
            calls(false)
                .scatter(
                    Side.of(data, sendCounts, sendDisplacements, sendType),
                    Side.of(into, receiveCount, receiveType),
                    root));
  }

  /** Makes the root's part of a {@code scatterv} in place. */
  public final void scatterv(
      Object buffer, int[] counts, int[] displacements, Datatype type, int root)
      throws MPIException {
    complete(() -> calls(true).scatter(Side.of(buffer, counts, displacements, type), null, root));
  }

  /** Starts {@link #scatterv(Object, int[], int[], Datatype, int)}. */
  public final Request iScatterv(
      Buffer buffer, int[] counts, int[] displacements, Datatype type, int root)
      throws MPIException {
    return start(
        () -> calls(false).scatter(Side.of(buffer, counts, displacements, type), null, root));
  }

  /** Makes the part of a {@code scatterv} of a rank that is not the root. */
  public final void scatterv(Object buffer, int count, Datatype type, int root)
      throws MPIException {
    complete(() -> calls(true).scatter(Side.ABSENT, Side.of(buffer, count, type), root));
  }

  /** Starts {@link #scatterv(Object, int, Datatype, int)}. */
  public final Request iScatterv(Buffer buffer, int count, Datatype type, int root)
      throws MPIException {
    return start(() -> calls(false).scatter(Side.ABSENT, Side.of(buffer, count, type), root));
  }

  /** Lays the members' equal blocks in rank order on every member. */
  public final void allGather(
      Object data,
      int sendCount,
      Datatype sendType,
      Object into,
      int receiveCount,
      Datatype receiveType)
      throws MPIException {
    complete(
        () ->
            calls(true)
                .allGather(
                    Side.of(data, sendCount, sendType), Side.of(into, receiveCount, receiveType)));
  }

  /** Starts {@link #allGather(Object, int, Datatype, Object, int, Datatype)}. */
  public final Request iAllGather(
      Buffer data,
      int sendCount,
      Datatype sendType,
      Buffer into,
      int receiveCount,
      Datatype receiveType)
      throws MPIException {
    return start(
        () ->
            calls(false)
                .allGather(
                    Side.of(data, sendCount, sendType), Side.of(into, receiveCount, receiveType)));
  }

  /** Gathers to all in place: each buffer holds its rank's own block, and gets the others. */
  public final void allGather(Object buffer, int count, Datatype type) throws MPIException {
    complete(() -> calls(true).allGather(null, Side.of(buffer, count, type)));
  }

  /** Starts {@link #allGather(Object, int, Datatype)}. */
  public final Request iAllGather(Buffer buffer, int count, Datatype type) throws MPIException {
    return start(() -> calls(false).allGather(null, Side.of(buffer, count, type)));
  }

  /** Gathers blocks of any lengths on every member. */
  public final void allGatherv(
      Object data,
      int sendCount,
      Datatype sendType,
      Object into,
      int[] receiveCounts,
      int[] receiveDisplacements,
      Datatype receiveType)
      throws MPIException {
    complete(
        () ->
            calls(true)
                .allGather(
                    Side.of(data, sendCount, sendType),
                    Side.of(into, receiveCounts, receiveDisplacements, receiveType)));
  }

  /** Starts {@link #allGatherv(Object, int, Datatype, Object, int[], int[], Datatype)}. */
  public final Request iAllGatherv(
      Buffer data,
      int sendCount,
      Datatype sendType,
      Buffer into,
      int[] receiveCounts,
      int[] receiveDisplacements,
      Datatype receiveType)
      throws MPIException {
    return start(
        () ->
            calls(false)
                .allGather(
                    Side.of(data, sendCount, sendType),
                    Side.of(into, receiveCounts, receiveDisplacements, receiveType)));
  }

  /** Gathers blocks of any lengths on every member, in place. */
  public final void allGatherv(Object buffer, int[] counts, int[] displacements, Datatype type)
      throws MPIException {
    complete(() -> calls(true).allGather(null, Side.of(buffer, counts, displacements, type)));
  }

  /** Starts {@link #allGatherv(Object, int[], int[], Datatype)}. */
  public final Request iAllGatherv(Buffer buffer, int[] counts, int[] displacements, Datatype type)
      throws MPIException {
    return start(() -> calls(false).allGather(null, Side.of(buffer, counts, displacements, type)));
  }

  /** Sends block r to rank r, and receives block r from it. */
  public final void allToAll(
      Object data,
      int sendCount,
      Datatype sendType,
      Object into,
      int receiveCount,
      Datatype receiveType)
      throws MPIException {
    complete(
        () ->
            calls(true)
                .allToAll(
                    Side.of(data, sendCount, sendType), Side.of(into, receiveCount, receiveType)));
  }

  /** Starts {@link #allToAll}. */
  public final Request iAllToAll(
      Buffer data,
      int sendCount,
      Datatype sendType,
      Buffer into,
      int receiveCount,
      Datatype receiveType)
      throws MPIException {
    return start(
        () ->
            calls(false)
                .allToAll(
                    Side.of(data, sendCount, sendType), Side.of(into, receiveCount, receiveType)));
  }

  /** Exchanges blocks of any lengths with every member. */
  public final void allToAllv(
      Object data,
      int[] sendCounts,
      int[] sendDisplacements,
      Datatype sendType,
      Object into,
      int[] receiveCounts,
      int[] receiveDisplacements,
      Datatype receiveType)
      throws MPIException {
    complete(
        () ->
            calls(true)
                .allToAll(
                    Side.of(data, sendCounts, sendDisplacements, sendType),
                    Side.of(into, receiveCounts, receiveDisplacements, receiveType)));
  }

  /** Starts {@link #allToAllv}. */
  public final Request iAllToAllv(
      Buffer data,
      int[] sendCounts,
      int[] sendDisplacements,
      Datatype sendType,
      Buffer into,
      int[] receiveCounts,
      int[] receiveDisplacements,
      Datatype receiveType)
      throws MPIException {
    return start(
        () ->
            calls(false)
                .allToAll(
                    Side.of(data, sendCounts, sendDisplacements, sendType),
                    Side.of(into, receiveCounts, receiveDisplacements, receiveType)));
  }

  /** Exchanges blocks that each have a type of their own. Displacements count bytes. */
  public final void allToAllw(
      Object data,
      int[] sendCounts,
      int[] sendDisplacements,
      Datatype[] sendTypes,
      Object into,
      int[] receiveCounts,
      int[] receiveDisplacements,
      Datatype[] receiveTypes)
      throws MPIException {
    complete(
        () ->
            calls(true)
                .allToAll(
                    new TypedBlocks(data, sendCounts, sendDisplacements, sendTypes),
                    new TypedBlocks(into, receiveCounts, receiveDisplacements, receiveTypes)));
  }

  /** Starts {@link #allToAllw}. */
  public final Request iAllToAllw(
      Buffer data,
      int[] sendCounts,
      int[] sendDisplacements,
      Datatype[] sendTypes,
      Buffer into,
      int[] receiveCounts,
      int[] receiveDisplacements,
      Datatype[] receiveTypes)
      throws MPIException {
    return start(
        () ->
            calls(false)
                .allToAll(
                    new TypedBlocks(data, sendCounts, sendDisplacements, sendTypes),
                    new TypedBlocks(into, receiveCounts, receiveDisplacements, receiveTypes)));
  }

  /** Sends one block to all neighbours in the topology, and receives one from each. */
  public final void neighborAllGather(
      Object data,
      int sendCount,
      Datatype sendType,
      Object into,
      int receiveCount,
      Datatype receiveType)
      throws MPIException {
    complete(
        () ->
            neighbours()
                .exchange(
                    to -> Side.of(data, sendCount, sendType).data(),
                    Side.of(into, receiveCount, receiveType)::block));
  }

  /** Starts {@link #neighborAllGather}. */
  public final Request iNeighborAllGather(
      Buffer data,
      int sendCount,
      Datatype sendType,
      Buffer into,
      int receiveCount,
      Datatype receiveType)
      throws MPIException {
    return start(
        () ->
            neighbours()
                .exchange(
                    to -> Side.of(data, sendCount, sendType).data(),
                    Side.of(into, receiveCount, receiveType)::block));
  }

  /** Sends one block to all neighbours, and receives one of any length from each. */
  public final void neighborAllGatherv(
      Object data,
      int sendCount,
      Datatype sendType,
      Object into,
      int[] receiveCounts,
      int[] receiveDisplacements,
      Datatype receiveType)
      throws MPIException {
    complete(
        () ->
            neighbours()
                .exchange(
                    to -> Side.of(data, sendCount, sendType).data(),
                    Side.of(into, receiveCounts, receiveDisplacements, receiveType)::block));
  }

  /** Starts {@link #neighborAllGatherv}. */
  public final Request iNeighborAllGatherv(
      Buffer data,
      int sendCount,
      Datatype sendType,
      Buffer into,
      int[] receiveCounts,
      int[] receiveDisplacements,
      Datatype receiveType)
      throws MPIException {
    return start(
        () ->
            neighbours()
                .exchange(
                    to -> Side.of(data, sendCount, sendType).data(),
                    Side.of(into, receiveCounts, receiveDisplacements, receiveType)::block));
  }

  /** Sends each neighbour a block of its own, and receives one from each. */
  public final void neighborAllToAll(
      Object data,
      int sendCount,
      Datatype sendType,
      Object into,
      int receiveCount,
      Datatype receiveType)
      throws MPIException {
    complete(
        () ->
            neighbours()
                .exchange(
                    Side.of(data, sendCount, sendType)::block,
                    Side.of(into, receiveCount, receiveType)::block));
  }

  /** Starts {@link #neighborAllToAll}. */
  public final Request iNeighborAllToAll(
      Buffer data,
      int sendCount,
      Datatype sendType,
      Buffer into,
      int receiveCount,
      Datatype receiveType)
      throws MPIException {
    return start(
        () ->
            neighbours()
                .exchange(
                    Side.of(data, sendCount, sendType)::block,
                    Side.of(into, receiveCount, receiveType)::block));
  }

  /** Exchanges blocks of any lengths with the neighbours. */
  public final void neighborAllToAllv(
      Object data,
      int[] sendCounts,
      int[] sendDisplacements,
      Datatype sendType,
      Object into,
      int[] receiveCounts,
      int[] receiveDisplacements,
      Datatype receiveType)
      throws MPIException {
    complete(
        () ->
            neighbours()
                .exchange(
                    Side.of(data, sendCounts, sendDisplacements, sendType)::block,
                    Side.of(into, receiveCounts, receiveDisplacements, receiveType)::block));
  }

  /** Starts {@link #neighborAllToAllv}. */
  public final Request iNeighborAllToAllv(
      Buffer data,
      int[] sendCounts,
      int[] sendDisplacements,
      Datatype sendType,
      Buffer into,
      int[] receiveCounts,
      int[] receiveDisplacements,
      Datatype receiveType)
      throws MPIException {
    return start(
        () ->
            neighbours()
                .exchange(
                    Side.of(data, sendCounts, sendDisplacements, sendType)::block,
                    Side.of(into, receiveCounts, receiveDisplacements, receiveType)::block));
  }

  /** Combines the members' data, item by item, at the root. */
  public final void reduce(Object data, Object into, int count, Datatype type, Op op, int root)
      throws MPIException {
    complete(
        () -> calls(true).reduce(Side.of(data, count, type), Side.of(into, count, type), op, root));
  }

  /** Starts {@link #reduce(Object, Object, int, Datatype, Op, int)}. */
  public final Request iReduce(Buffer data, Buffer into, int count, Datatype type, Op op, int root)
      throws MPIException {
    return start(
        () ->
            calls(false).reduce(Side.of(data, count, type), Side.of(into, count, type), op, root));
  }

  /** Reduces in place: the result replaces the root's data. */
  public final void reduce(Object buffer, int count, Datatype type, Op op, int root)
      throws MPIException {
    complete(() -> calls(true).reduce(null, Side.of(buffer, count, type), op, root));
  }

  /** Starts {@link #reduce(Object, int, Datatype, Op, int)}. */
  public final Request iReduce(Buffer buffer, int count, Datatype type, Op op, int root)
      throws MPIException {
    return start(() -> calls(false).reduce(null, Side.of(buffer, count, type), op, root));
  }

  /** Combines the members' data, item by item, on every member. */
  public final void allReduce(Object data, Object into, int count, Datatype type, Op op)
      throws MPIException {
    complete(
        () -> calls(true).allReduce(Side.of(data, count, type), Side.of(into, count, type), op));
  }

  /** Starts {@link #allReduce(Object, Object, int, Datatype, Op)}. */
  public final Request iAllReduce(Buffer data, Buffer into, int count, Datatype type, Op op)
      throws MPIException {
    return start(
        () -> calls(false).allReduce(Side.of(data, count, type), Side.of(into, count, type), op));
  }

  /** Reduces in place: the result replaces every member's data. */
  public final void allReduce(Object buffer, int count, Datatype type, Op op) throws MPIException {
    complete(() -> calls(true).allReduce(null, Side.of(buffer, count, type), op));
  }

  /** Starts {@link #allReduce(Object, int, Datatype, Op)}. */
  public final Request iAllReduce(Buffer buffer, int count, Datatype type, Op op)
      throws MPIException {
    return start(() -> calls(false).allReduce(null, Side.of(buffer, count, type), op));
  }

  /** Reduces, and gives the next {@code counts[r]} items of the result to each rank r. */
  public final void reduceScatter(Object data, Object into, int[] counts, Datatype type, Op op)
      throws MPIException {
    complete(() -> calls(true).reduceScatter(Side.of(data, counts, null, type), into, op));
  }

  /** Starts {@link #reduceScatter(Object, Object, int[], Datatype, Op)}. */
  public final Request iReduceScatter(Buffer data, Buffer into, int[] counts, Datatype type, Op op)
      throws MPIException {
    return start(() -> calls(false).reduceScatter(Side.of(data, counts, null, type), into, op));
  }

  /** Reduces and scatters in place: a rank's block replaces the start of its data. */
  public final void reduceScatter(Object buffer, int[] counts, Datatype type, Op op)
      throws MPIException {
    complete(() -> calls(true).reduceScatter(Side.of(buffer, counts, null, type), buffer, op));
  }

  /** Starts {@link #reduceScatter(Object, int[], Datatype, Op)}. */
  public final Request iReduceScatter(Buffer buffer, int[] counts, Datatype type, Op op)
      throws MPIException {
    return start(() -> calls(false).reduceScatter(Side.of(buffer, counts, null, type), buffer, op));
  }

  /** Reduces, and gives {@code count} items of the result to each rank. */
  public final void reduceScatterBlock(Object data, Object into, int count, Datatype type, Op op)
      throws MPIException {
    complete(() -> calls(true).reduceScatter(Side.of(data, count, type), into, op));
  }

  /** Starts {@link #reduceScatterBlock(Object, Object, int, Datatype, Op)}. */
  public final Request iReduceScatterBlock(
      Buffer data, Buffer into, int count, Datatype type, Op op) throws MPIException {
    return start(() -> calls(false).reduceScatter(Side.of(data, count, type), into, op));
  }

  /** Reduces and scatters equal blocks in place. */
  public final void reduceScatterBlock(Object buffer, int count, Datatype type, Op op)
      throws MPIException {
    complete(() -> calls(true).reduceScatter(Side.of(buffer, count, type), buffer, op));
  }

  /** Starts {@link #reduceScatterBlock(Object, int, Datatype, Op)}. */
  public final Request iReduceScatterBlock(Buffer buffer, int count, Datatype type, Op op)
      throws MPIException {
    return start(() -> calls(false).reduceScatter(Side.of(buffer, count, type), buffer, op));
  }

  /** Local: replaces each item of {@code inOut} with the item of {@code in} combined with it. */
  public static void reduceLocal(Object in, Object inOut, int count, Datatype type, Op op)
      throws MPIException {
    Errors.general()
        .run(
            () -> {
              Combiner combiner =
                  Elementwise.combiner(Op.reducerOf(op, type), Datatype.mapOf(type));
              if (count != 0) {
                combiner.combine(Datatype.data(in, count, type), Datatype.data(inOut, count, type));
              }
            });
  }
}
