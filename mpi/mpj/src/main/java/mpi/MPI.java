package mpi;

import io.muster.mpi.core.Basic;
import io.muster.mpi.core.Members;
import io.muster.mpi.core.Receipt;
import io.muster.mpi.core.Reducer;
import io.muster.mpi.core.Session;
import io.muster.mpi.core.Transfer;
import io.muster.mpi.core.TypeMap;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Set;

/**
 * The constants, and the calls that need no communicator. As in MPJ Express, most constants are not
 * final, and the communicators are null until {@link #Init}.
 */
@SuppressWarnings({"NonFinalStaticField", "NullAway.Init"})
public class MPI {
  public static final boolean DEBUG = true;
  public static final int NUM_OF_PROCESSORS = Runtime.getRuntime().availableProcessors();
  public static boolean isOldSelected;

  public static final int IDENT = 0;
  public static final int SIMILAR = 1;
  public static final int UNEQUAL = 2;
  public static final int CONGRUENT = 3;

  public static int UNDEFINED = Calls.UNDEFINED;
  public static int ANY_SOURCE = Calls.ANY;
  public static int ANY_TAG = Calls.ANY;
  public static int PROC_NULL = Calls.PROC_NULL;
  public static int GRAPH = 1;
  public static int CART = 2;
  public static int THREAD_SINGLE = 1;
  public static int THREAD_FUNNELED = 2;
  public static int THREAD_SERIALIZED = 3;
  public static int THREAD_MULTIPLE = 4;
  public static int BSEND_OVERHEAD;
  public static int SEND_OVERHEAD;
  public static int RECV_OVERHEAD;
  public static int TAG_UB;
  public static int HOST;
  public static int IO;

  public static Datatype NULL = Datatype.basic(0, Basic.BYTE);
  public static Datatype BYTE = Datatype.basic(1, Basic.BYTE);
  public static Datatype CHAR = Datatype.basic(2, Basic.CHAR);
  public static Datatype SHORT = Datatype.basic(3, Basic.SHORT);
  public static Datatype BOOLEAN = Datatype.basic(4, Basic.BOOLEAN);
  public static Datatype INT = Datatype.basic(5, Basic.INT);
  public static Datatype LONG = Datatype.basic(6, Basic.LONG);
  public static Datatype FLOAT = Datatype.basic(7, Basic.FLOAT);
  public static Datatype DOUBLE = Datatype.basic(8, Basic.DOUBLE);
  public static Datatype PACKED = Datatype.basic(9, Basic.BYTE);
  public static Datatype OBJECT = Datatype.basic(12, Basic.OBJECT);
  public static Datatype LB = Datatype.marker(TypeMap.LOWER_BOUND);
  public static Datatype UB = Datatype.marker(TypeMap.UPPER_BOUND);
  public static Datatype SHORT2 = Datatype.Contiguous(2, SHORT);
  public static Datatype INT2 = Datatype.Contiguous(2, INT);
  public static Datatype LONG2 = Datatype.Contiguous(2, LONG);
  public static Datatype FLOAT2 = Datatype.Contiguous(2, FLOAT);
  public static Datatype DOUBLE2 = Datatype.Contiguous(2, DOUBLE);

  public static Op MAX = new Op(Reducer.MAX, 1);
  public static Op MIN = new Op(Reducer.MIN, 2);
  public static Op SUM = new Op(Reducer.SUM, 3);
  public static Op PROD = new Op(Reducer.PROD, 4);
  public static Op LAND = new Op(Reducer.LAND, 5);
  public static Op BAND = new Op(Reducer.BAND, 6);
  public static Op LOR = new Op(Reducer.LOR, 7);
  public static Op BOR = new Op(Reducer.BOR, 8);
  public static Op LXOR = new Op(Reducer.LXOR, 9);
  public static Op BXOR = new Op(Reducer.BXOR, 10);
  public static Op MAXLOC = new Op(Reducer.MAXLOC, 11);
  public static Op MINLOC = new Op(Reducer.MINLOC, 12);

  public static Intracomm COMM_WORLD;
  public static Comm COMM_SELF;
  public static Comm COMM_NULL = new Comm(null);
  public static Group GROUP_EMPTY = new Group(Members.EMPTY);
  public static Group GROUP_NULL = new Group(Members.EMPTY);
  public static Request REQUEST_NULL = new Request(Transfer.NONE);
  public static Status EMPTY_STATUS = new Status(Receipt.EMPTY, 0);
  public static Errhandler ERRORS_ARE_FATAL = new Errhandler();
  public static Errhandler ERRORS_RETURN = new Errhandler();

  /** What a launcher puts third among the arguments: Muster's word, or a device of MPJ Express. */
  private static final Set<String> DEVICES =
      Set.of("muster", "smpdev", "niodev", "hybdev", "mxdev", "native");

  private static final int LAUNCHER_ARGUMENTS = 3;
  private static final long START_NANOS = System.nanoTime();

  private static volatile boolean initialized;
  private static volatile Errhandler errhandler = ERRORS_ARE_FATAL;

  public MPI() {}

  /**
   * Collective: joins the job, and returns the arguments without the three that the launcher put
   * first. It may be called again after {@link #Finalize}.
   */
  public static synchronized String[] Init(String[] args) throws MPIException {
    if (Session.isOpen()) {
      Session.resume();
    } else {
      Session session = Calls.get(Session::open);
      COMM_WORLD = new Intracomm(session.world());
      COMM_SELF = new Intracomm(session.self());
    }
    initialized = true;
    return args.length >= LAUNCHER_ARGUMENTS && DEVICES.contains("" + args[2])
        ? Arrays.copyOfRange(args, LAUNCHER_ARGUMENTS, args.length)
        : args;
  }

  /** Does what {@link #Init} does. Every level of thread support is always there. */
  public static String[] initThread(int required, int provided, String[] args) {
    return Init(args);
  }

  public static int queryThread() {
    return THREAD_MULTIPLE;
  }

  public static boolean isMainThread() {
    return Calls.get(() -> Session.current().isMainThread());
  }

  public static boolean Initialized() throws MPIException {
    return initialized;
  }

  /** Collective: waits for every rank. From then on this JVM may exit without failing the job. */
  public static void Finalize() throws MPIException {
    Calls.run(Session::pause);
    initialized = false;
  }

  /** Bounds the bytes of buffered sends that have yet to leave. The buffer itself is not used. */
  public static void Buffer_attach(ByteBuffer buffer) throws MPIException {
    Calls.run(() -> Session.current().sendBuffer().attach(buffer.capacity()));
  }

  /** Waits until every buffered send has left. */
  public static void Buffer_detach() throws MPIException {
    Calls.run(() -> Session.current().sendBuffer().detach());
  }

  public static String Get_processor_name() throws MPIException {
    return Session.hostName();
  }

  /** Only keeps the handler. As in MPJ Express, every error is thrown. */
  public static void Errorhandler_set(Errhandler handler) throws MPIException {
    errhandler = handler;
  }

  public static Errhandler Errorhandler_get() throws MPIException {
    return errhandler;
  }

  /** Returns the seconds since some moment, which differs from rank to rank. */
  public static double Wtime() throws MPIException {
    return (System.nanoTime() - START_NANOS) * Wtick();
  }

  public static double Wtick() throws MPIException {
    return 1e-9;
  }
}
