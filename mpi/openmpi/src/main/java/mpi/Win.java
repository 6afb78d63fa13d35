package mpi;

import io.muster.mpi.core.Basic;
import io.muster.mpi.core.Data;
import io.muster.mpi.core.Epochs;
import io.muster.mpi.core.ErrorClass;
import io.muster.mpi.core.MpiError;
import io.muster.mpi.core.OneSided;
import io.muster.mpi.core.OneSided.Target;
import io.muster.mpi.core.Session;
import java.nio.Buffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Memory that other ranks read and write. Sizes and units count the elements of the buffer that a
 * constructor is given. An operation uses its buffers until the next call that completes it, such
 * as {@link #fence}, {@link #flush} or {@link #unlock}. Assertions are hints, which Muster does not
 * need.
 */
@SuppressWarnings("DoNotCallSuggester") // Programs that name a call that is left out must compile.
public final class Win implements Freeable {
  /** The handle of no window. */
  public static final int WIN_NULL = 0;

  /** Asks for new memory. */
  public static final int FLAVOR_PRIVATE = 0;

  /** Asks for new memory that the ranks of one host share. */
  public static final int FLAVOR_SHARED = 1;

  private static final String NOT_DYNAMIC =
      "give the constructor a buffer, or attach memory to Bridge.communicator(comm).newWindow()";

  private final Errors errors = new Errors(MPI.ERRORS_ARE_FATAL);
  private final Attributes attributes = new Attributes(Attributes.Owner.WINDOW);
  private final Map<String, String> hints = new ConcurrentHashMap<>();
  private final int bytes;
  private final int unitBytes;
  private volatile String name = "";
  private volatile @Nullable OneSided window;

  /** Collective: opens the first {@code size} elements of a buffer, or all if it has fewer. */
  public Win(Buffer memory, int size, int unit, Info info, Comm comm) throws MPIException {
    bytes = comm.errors.call(() -> inBytes(Math.min(size, memory.capacity()), memory));
    unitBytes = comm.errors.call(() -> inBytes(unit, memory));
    hints.putAll(Info.hintsOf(info));
    window = comm.errors.call(() -> OneSided.over(comm.context(), memory, bytes, unitBytes));
  }

  /**
   * Collective: allocates {@code size} elements of the type that {@code like} has, and opens them
   * to the other ranks. The attribute {@link MPI#WIN_BASE} gives them as a {@code ByteBuffer}. With
   * either flavour, ranks on one host reach each other's memory directly.
   */
  public Win(int size, int unit, Info info, Comm comm, Buffer like, int flavour)
      throws MPIException {
    if (flavour != FLAVOR_PRIVATE && flavour != FLAVOR_SHARED) {
      throw comm.errors.raise(ErrorClass.RMA_FLAVOR.error("there is no flavour %s", flavour));
    }
    bytes = comm.errors.call(() -> inBytes(size, like));
    unitBytes = comm.errors.call(() -> inBytes(unit, like));
    hints.putAll(Info.hintsOf(info));
    window = comm.errors.call(() -> OneSided.allocate(comm.context(), bytes, unitBytes));
  }

  /** Always fails: a dynamic window's displacements are addresses, which Java does not give. */
  public Win(Info info, Comm comm) throws MPIException {
    throw comm.errors.raise(MpiError.leftOut("the dynamic window Win(Info, Comm)", NOT_DYNAMIC));
  }

  /** Always fails, since there are no dynamic windows. */
  public void attach(Buffer memory, int size) throws MPIException {
    throw errors.raise(MpiError.leftOut("Win.attach", NOT_DYNAMIC));
  }

  /** Always fails, since there are no dynamic windows. */
  public void detach(Buffer memory) throws MPIException {
    throw errors.raise(MpiError.leftOut("Win.detach", NOT_DYNAMIC));
  }

  private static int inBytes(int elements, Buffer of) {
    Basic basic = Basic.of(of);
    if (basic == null) {
      throw ErrorClass.BUFFER.error("a window needs a buffer");
    } else if (elements > Integer.MAX_VALUE / basic.bytes()) {
      throw ErrorClass.SIZE.error("a rank's part of a window must be under 2 GiB");
    }
    return Math.max(-1, elements) * basic.bytes();
  }

  private OneSided window() {
    Session.current();
    OneSided open = window;
    if (open == null) {
      throw ErrorClass.WIN.error("the window has been freed");
    }
    return open;
  }

  private Epochs epochs() {
    return window().epochs();
  }

  private static Target target(int rank, int displacement, int count, Datatype type) {
    return new Target(Numbers.toPeer(rank), displacement, count, Datatype.mapOf(type));
  }

  /** Returns the ranks that share the window. */
  public Group getGroup() throws MPIException {
    return errors.call(() -> new Group(window().members()));
  }

  /** Writes data to a rank's memory. */
  public void put(
      Buffer data,
      int count,
      Datatype type,
      int rank,
      int displacement,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    rPut(data, count, type, rank, displacement, targetCount, targetType);
  }

  /**
   * Does what {@link #put} does, and returns a request that completes when the buffers are free.
   */
  public final Request rPut(
      Buffer data,
      int count,
      Datatype type,
      int rank,
      int displacement,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    return Request.start(
        errors,
        () ->
            window()
                .put(
                    Datatype.data(data, count, type),
                    target(rank, displacement, targetCount, targetType)));
  }

  /** Reads from a rank's memory. */
  public void get(
      Buffer into,
      int count,
      Datatype type,
      int rank,
      int displacement,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    rGet(into, count, type, rank, displacement, targetCount, targetType);
  }

  /**
   * Does what {@link #get} does, and returns a request that completes when the buffers are free.
   */
  public final Request rGet(
      Buffer into,
      int count,
      Datatype type,
      int rank,
      int displacement,
      int targetCount,
      Datatype targetType)
      throws MPIException {
    return Request.start(
        errors,
        () ->
            window()
                .get(
                    Datatype.data(into, count, type),
                    target(rank, displacement, targetCount, targetType)));
  }

  /** Combines data into a rank's memory, atomically for each element. */
  public void accumulate(
      Buffer data,
      int count,
      Datatype type,
      int rank,
      int displacement,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    rAccumulate(data, count, type, rank, displacement, targetCount, targetType, op);
  }

  /**
   * Does what {@link #accumulate} does, and returns a request that completes when the buffers are
   * free.
   */
  public Request rAccumulate(
      Buffer data,
      int count,
      Datatype type,
      int rank,
      int displacement,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    return Request.start(
        errors,
        () ->
            window()
                .accumulate(
                    Datatype.data(data, count, type),
                    null,
                    target(rank, displacement, targetCount, targetType),
                    Op.accumulatorOf(op, targetType)));
  }

  /** Accumulates, and reads what was there just before. With {@link MPI#NO_OP}, it only reads. */
  public void getAccumulate(
      Buffer data,
      int count,
      Datatype type,
      Buffer previous,
      int previousCount,
      Datatype previousType,
      int rank,
      int displacement,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    rGetAccumulate(
        data,
        count,
        type,
        previous,
        previousCount,
        previousType,
        rank,
        displacement,
        targetCount,
        targetType,
        op);
  }

  /**
   * Does what {@link #getAccumulate} does, and returns a request that completes when the buffers
   * are free.
   */
  public Request rGetAccumulate(
      Buffer data,
      int count,
      Datatype type,
      Buffer previous,
      int previousCount,
      Datatype previousType,
      int rank,
      int displacement,
      int targetCount,
      Datatype targetType,
      Op op)
      throws MPIException {
    return Request.start(
        errors,
        () -> {
          Data old = Datatype.data(previous, previousCount, previousType);
          Target target = target(rank, displacement, targetCount, targetType);
          return MPI.NO_OP.equals(op)
              ? window().get(old, target)
              : window()
                  .accumulate(
                      Datatype.data(data, count, type),
                      old,
                      target,
                      Op.accumulatorOf(op, targetType));
        });
  }

  /** Does what {@link #getAccumulate} does, for one item. */
  public void fetchAndOp(
      Buffer data, Buffer previous, Datatype type, int rank, int displacement, Op op)
      throws MPIException {
    getAccumulate(data, 1, type, previous, 1, type, rank, displacement, 1, type, op);
  }

  /** Atomically replaces one integer if it is the expected one, and reads what was there. */
  public void compareAndSwap(
      Buffer value, Buffer expected, Buffer previous, Datatype type, int rank, int displacement)
      throws MPIException {
    errors.run(
        () ->
            window()
                .compareAndSwap(
                    Datatype.data(value, 1, type),
                    Datatype.data(expected, 1, type),
                    Datatype.data(previous, 1, type),
                    target(rank, displacement, 1, type)));
  }

  /** Collective: completes every member's operations. */
  public void fence(int assertion) throws MPIException {
    errors.run(() -> epochs().fence());
  }

  /** Lets some ranks {@link #start} on this rank's memory. */
  public void post(Group origins, int assertion) throws MPIException {
    errors.run(() -> epochs().post(Group.membersOf(origins)));
  }

  /** Waits until some ranks have called {@link #post}. */
  public void start(Group targets, int assertion) throws MPIException {
    errors.run(() -> epochs().start(Group.membersOf(targets)));
  }

  /** Completes the operations since {@link #start}, and tells their targets. */
  public void complete() throws MPIException {
    errors.run(() -> epochs().complete());
  }

  /** Waits until the ranks of the last {@link #post} have called {@link #complete}. */
  public void waitFor() throws MPIException {
    errors.run(() -> epochs().endPost(true));
  }

  /** Does what {@link #waitFor} does if that takes no waiting, and tells whether it has. */
  public boolean test() throws MPIException {
    return errors.call(() -> epochs().endPost(false));
  }

  /** Waits for a lock on a rank's memory: {@link MPI#LOCK_EXCLUSIVE} or {@link MPI#LOCK_SHARED}. */
  public void lock(int kind, int rank, int assertion) throws MPIException {
    if (kind != MPI.LOCK_EXCLUSIVE && kind != MPI.LOCK_SHARED) {
      throw errors.raise(ErrorClass.LOCKTYPE.error("there is no kind of lock %s", kind));
    }
    errors.run(() -> lockable().lock(Numbers.toPeer(rank), kind == MPI.LOCK_EXCLUSIVE));
  }

  /** Waits for a shared lock on every rank's memory. */
  public void lockAll(int assertion) throws MPIException {
    errors.run(() -> lockable().lockAll());
  }

  private Epochs lockable() {
    if (Boolean.parseBoolean(hints.get("no_locks"))) {
      throw ErrorClass.RMA_SYNC.error("the window has the hint no_locks");
    }
    return epochs();
  }

  /** Completes the operations on a rank, and gives up its lock. */
  public void unlock(int rank) throws MPIException {
    errors.run(() -> epochs().unlock(Numbers.toPeer(rank)));
  }

  /** Completes all operations, and gives up the locks of {@link #lockAll}. */
  public void unlockAll() throws MPIException {
    errors.run(() -> epochs().unlockAll());
  }

  /** Completes the caller's operations on a rank. */
  public void flush(int rank) throws MPIException {
    errors.run(() -> epochs().flush(Numbers.toPeer(rank)));
  }

  /** Completes all the caller's operations. */
  public void flushAll() throws MPIException {
    errors.run(() -> epochs().flush());
  }

  /** Does what {@link #flush} does. */
  public void flushLocal(int rank) throws MPIException {
    flush(rank);
  }

  /** Does what {@link #flushAll} does. */
  public void flushLocalAll() throws MPIException {
    flushAll();
  }

  /** Orders the caller's own use of its memory with the other ranks' completed operations. */
  public void sync() throws MPIException {
    errors.run(() -> epochs().sync());
  }

  /** Collective: completes every member's operations, and closes the window. */
  @Override
  public void free() throws MPIException {
    errors.run(() -> window().free());
    window = null;
  }

  /** Sets what an error on this window does. */
  public void setErrhandler(Errhandler handler) throws MPIException {
    errors.set(handler);
  }

  /** Returns what an error on this window does. */
  public Errhandler getErrhandler() throws MPIException {
    return errors.handler();
  }

  /** Ends the job with that code, unless the handler is {@link MPI#ERRORS_RETURN}. */
  public void callErrhandler(int code) throws MPIException {
    errors.invoke(code);
  }

  /** Adds hints to this window's. */
  public void setInfo(Info info) throws MPIException {
    hints.putAll(Info.hintsOf(info));
  }

  /** Returns a copy of this window's hints. */
  public Info getInfo() throws MPIException {
    return new Info(hints, false);
  }

  /** Names this window, on this rank. */
  public void setName(String name) throws MPIException {
    this.name = name;
  }

  /** Returns this window's name, which may be empty. */
  public String getName() throws MPIException {
    return name;
  }

  /** Returns a new key for attributes of windows. */
  public static int createKeyval() throws MPIException {
    return Attributes.createKey(Attributes.Owner.WINDOW);
  }

  /** Frees a key. Values that were set under it stay. */
  public static void freeKeyval(int key) throws MPIException {
    Attributes.freeKey(Attributes.Owner.WINDOW, key);
  }

  /** Keeps a copy of a serializable value under a key. */
  public void setAttr(int key, @Nullable Object value) throws MPIException {
    errors.run(() -> attributes.set(key, value));
  }

  /** Returns a copy of the value under a key, or null if there is none. */
  public @Nullable Object getAttr(int key) throws MPIException {
    return errors.call(
        () ->
            switch (key) {
              case MPI.WIN_BASE -> window().memory();
              case MPI.WIN_SIZE -> bytes;
              case MPI.WIN_DISP_UNIT -> unitBytes;
              default -> attributes.get(key);
            });
  }

  /** Removes the value under a key. */
  public void deleteAttr(int key) throws MPIException {
    errors.run(() -> attributes.delete(key));
  }
}
