package mpi;

import io.muster.mpi.core.Basic;
import io.muster.mpi.core.Members;
import io.muster.mpi.core.Reducer;
import io.muster.mpi.core.Session;
import io.muster.mpi.core.Transfer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Starts and ends a rank's use of MPI, and holds the predefined constants and handles. */
public final class MPI {
  // The version of the standard
  public static final int VERSION = 3;
  public static final int SUBVERSION = 1;

  // Special ranks, tags and results
  public static final int ANY_SOURCE = -1;
  public static final int ANY_TAG = -1;
  public static final int PROC_NULL = -2;
  public static final int ROOT = -4;
  public static final int UNDEFINED = -32766;

  // Levels of thread support
  public static final int THREAD_SINGLE = 0;
  public static final int THREAD_FUNNELED = 1;
  public static final int THREAD_SERIALIZED = 2;
  public static final int THREAD_MULTIPLE = 3;

  // Results of comparisons
  public static final int IDENT = 0;
  public static final int CONGRUENT = 1;
  public static final int SIMILAR = 2;
  public static final int UNEQUAL = 3;

  // Topologies
  public static final int CART = 1;
  public static final int GRAPH = 2;
  public static final int DIST_GRAPH = 3;

  // Keys of attributes
  public static final int KEYVAL_INVALID = -1;
  public static final int TAG_UB = 0;
  public static final int HOST = 1;
  public static final int IO = 2;
  public static final int WTIME_IS_GLOBAL = 3;
  public static final int APPNUM = 4;
  public static final int LASTUSEDCODE = 5;
  public static final int UNIVERSE_SIZE = 6;
  public static final int WIN_BASE = 7;
  public static final int WIN_SIZE = 8;
  public static final int WIN_DISP_UNIT = 9;

  // Sizes
  public static final int BSEND_OVERHEAD = 128;
  public static final int MAX_OBJECT_NAME = 64;
  public static final int MAX_PORT_NAME = 1024;
  public static final int MAX_DATAREP_STRING = 128;
  public static final int MAX_INFO_KEY = 36;
  public static final int MAX_INFO_VAL = 256;

  // Layouts of arrays, which no call of these bindings takes
  public static final int ORDER_C = 0;
  public static final int ORDER_FORTRAN = 1;
  public static final int DISTRIBUTE_BLOCK = 0;
  public static final int DISTRIBUTE_CYCLIC = 1;
  public static final int DISTRIBUTE_NONE = 2;
  public static final int DISTRIBUTE_DFLT_DARG = -1;

  // Files
  public static final int MODE_CREATE = 1;
  public static final int MODE_RDONLY = 2;
  public static final int MODE_WRONLY = 4;
  public static final int MODE_RDWR = 8;
  public static final int MODE_DELETE_ON_CLOSE = 16;
  public static final int MODE_UNIQUE_OPEN = 32;
  public static final int MODE_EXCL = 64;
  public static final int MODE_APPEND = 128;
  public static final int MODE_SEQUENTIAL = 256;
  public static final int DISPLACEMENT_CURRENT = -54278278;
  public static final int SEEK_SET = 600;
  public static final int SEEK_CUR = 602;
  public static final int SEEK_END = 604;

  // Windows
  public static final int MODE_NOCHECK = 1;
  public static final int MODE_NOPRECEDE = 2;
  public static final int MODE_NOPUT = 4;
  public static final int MODE_NOSTORE = 8;
  public static final int MODE_NOSUCCEED = 16;
  public static final int LOCK_EXCLUSIVE = 1;
  public static final int LOCK_SHARED = 2;

  // Error classes
  public static final int SUCCESS = 0;
  public static final int ERR_BUFFER = 1;
  public static final int ERR_COUNT = 2;
  public static final int ERR_TYPE = 3;
  public static final int ERR_TAG = 4;
  public static final int ERR_COMM = 5;
  public static final int ERR_RANK = 6;
  public static final int ERR_REQUEST = 7;
  public static final int ERR_ROOT = 8;
  public static final int ERR_GROUP = 9;
  public static final int ERR_OP = 10;
  public static final int ERR_TOPOLOGY = 11;
  public static final int ERR_DIMS = 12;
  public static final int ERR_ARG = 13;
  public static final int ERR_UNKNOWN = 14;
  public static final int ERR_TRUNCATE = 15;
  public static final int ERR_OTHER = 16;
  public static final int ERR_INTERN = 17;
  public static final int ERR_IN_STATUS = 18;
  public static final int ERR_PENDING = 19;
  public static final int ERR_ACCESS = 20;
  public static final int ERR_AMODE = 21;
  public static final int ERR_ASSERT = 22;
  public static final int ERR_BAD_FILE = 23;
  public static final int ERR_BASE = 24;
  public static final int ERR_CONVERSION = 25;
  public static final int ERR_DISP = 26;
  public static final int ERR_DUP_DATAREP = 27;
  public static final int ERR_FILE_EXISTS = 28;
  public static final int ERR_FILE_IN_USE = 29;
  public static final int ERR_FILE = 30;
  public static final int ERR_INFO_KEY = 31;
  public static final int ERR_INFO_NOKEY = 32;
  public static final int ERR_INFO_VALUE = 33;
  public static final int ERR_INFO = 34;
  public static final int ERR_IO = 35;
  public static final int ERR_KEYVAL = 36;
  public static final int ERR_LOCKTYPE = 37;
  public static final int ERR_NAME = 38;
  public static final int ERR_NO_MEM = 39;
  public static final int ERR_NOT_SAME = 40;
  public static final int ERR_NO_SPACE = 41;
  public static final int ERR_NO_SUCH_FILE = 42;
  public static final int ERR_PORT = 43;
  public static final int ERR_QUOTA = 44;
  public static final int ERR_READ_ONLY = 45;
  public static final int ERR_RMA_CONFLICT = 46;
  public static final int ERR_RMA_SYNC = 47;
  public static final int ERR_SERVICE = 48;
  public static final int ERR_SIZE = 49;
  public static final int ERR_SPAWN = 50;
  public static final int ERR_UNSUPPORTED_DATAREP = 51;
  public static final int ERR_UNSUPPORTED_OPERATION = 52;
  public static final int ERR_WIN = 53;
  public static final int ERR_PROC_ABORTED = 74;
  public static final int ERR_LASTCODE = 92;
  public static final int ERR_SYSRESOURCE = 0;

  // Error classes that Open MPI raises, but names only in C
  static final int ERR_RMA_RANGE = 68;
  static final int ERR_RMA_ATTACH = 69;
  static final int ERR_RMA_FLAVOR = 70;

  // Error handlers
  public static final Errhandler ERRORS_ARE_FATAL = new Errhandler(true);
  public static final Errhandler ERRORS_ABORT = new Errhandler(true);
  public static final Errhandler ERRORS_RETURN = new Errhandler(false);

  // Datatypes, with the names that Open MPI gives them
  public static final Datatype DATATYPE_NULL =
      new Datatype("MPI_DATATYPE_NULL", null, Basic.BYTE, false);
  public static final Datatype BYTE = Datatype.basic("MPI_UINT8_T", Basic.BYTE);
  public static final Datatype CHAR = Datatype.basic("MPI_UINT16_T", Basic.CHAR);
  public static final Datatype SHORT = Datatype.basic("MPI_INT16_T", Basic.SHORT);
  public static final Datatype BOOLEAN = Datatype.basic("MPI_UINT8_T", Basic.BOOLEAN);
  public static final Datatype INT = Datatype.basic("MPI_INT32_T", Basic.INT);
  public static final Datatype LONG = Datatype.basic("MPI_INT64_T", Basic.LONG);
  public static final Datatype FLOAT = Datatype.basic("MPI_FLOAT", Basic.FLOAT);
  public static final Datatype DOUBLE = Datatype.basic("MPI_DOUBLE", Basic.DOUBLE);
  public static final Datatype PACKED = Datatype.basic("MPI_PACKED", Basic.BYTE);
  public static final Datatype FLOAT_COMPLEX = Datatype.complex("MPI_C_COMPLEX", Basic.FLOAT);
  public static final Datatype DOUBLE_COMPLEX =
      Datatype.complex("MPI_C_DOUBLE_COMPLEX", Basic.DOUBLE);
  public static final Datatype INT2 = Datatype.pair("MPI_2INT", Basic.INT);
  public static final Datatype SHORT_INT = Datatype.pair("MPI_SHORT_INT", Basic.SHORT);
  public static final Datatype LONG_INT = Datatype.pair("MPI_LONG_INT", Basic.LONG);
  public static final Datatype FLOAT_INT = Datatype.pair("MPI_FLOAT_INT", Basic.FLOAT);
  public static final Datatype DOUBLE_INT = Datatype.pair("MPI_DOUBLE_INT", Basic.DOUBLE);

  // The layouts of the pairs that MINLOC and MAXLOC take
  public static final Int2 int2 = new Int2();
  public static final ShortInt shortInt = new ShortInt();
  public static final LongInt longInt = new LongInt();
  public static final FloatInt floatInt = new FloatInt();
  public static final DoubleInt doubleInt = new DoubleInt();

  // Ops
  public static final Op MAX = new Op(Reducer.MAX);
  public static final Op MIN = new Op(Reducer.MIN);
  public static final Op SUM = new Op(Reducer.SUM);
  public static final Op PROD = new Op(Reducer.PROD);
  public static final Op LAND = new Op(Reducer.LAND);
  public static final Op BAND = new Op(Reducer.BAND);
  public static final Op LOR = new Op(Reducer.LOR);
  public static final Op BOR = new Op(Reducer.BOR);
  public static final Op LXOR = new Op(Reducer.LXOR);
  public static final Op BXOR = new Op(Reducer.BXOR);
  public static final Op MINLOC = new Op(Reducer.MINLOC);
  public static final Op MAXLOC = new Op(Reducer.MAXLOC);
  public static final Op REPLACE = new Op(Reducer.REPLACE);
  public static final Op NO_OP = new Op(null);

  // Other handles
  public static final Intracomm COMM_WORLD = new Intracomm();
  public static final Intracomm COMM_SELF = new Intracomm();
  public static final Group GROUP_EMPTY = new Group(Members.EMPTY);
  public static final Request REQUEST_NULL = new Request(COMM_WORLD.errors, Transfer.NONE);
  public static final Info INFO_ENV = new Info(Map.of(), false);
  public static final Info INFO_NULL = new Info(Map.of(), true);

  private static volatile int threadLevel;
  private static byte @Nullable [] attached;

  /** Creates nothing of use, since every member is static. */
  public MPI() {}

  /** Collective: joins the job, and returns the program's arguments. */
  public static String[] Init(String[] args) throws MPIException {
    InitThread(args, THREAD_SINGLE);
    return args == null ? new String[0] : args.clone();
  }

  /**
   * Collective: joins the job, and returns the level asked for. Any thread may call at any level.
   */
  public static int InitThread(String[] args, int required) throws MPIException {
    new Errors(ERRORS_RETURN).run(() -> Environment.open(args));
    threadLevel = Math.max(THREAD_SINGLE, Math.min(required, THREAD_MULTIPLE));
    return threadLevel;
  }

  /** Collective: waits for every rank, and leaves the job. */
  public static void Finalize() throws MPIException {
    Errors.general().run(Session::close);
  }

  /** Tells whether {@link #Init} has been called. */
  public static boolean isInitialized() throws MPIException {
    return Session.hasOpened();
  }

  /** Tells whether {@link #Finalize} has been called. */
  public static boolean isFinalized() throws MPIException {
    return Session.hasOpened() && !Session.isOpen();
  }

  /** Returns what {@link #InitThread} returned. */
  public static int queryThread() throws MPIException {
    return threadLevel;
  }

  /** Tells whether this thread is the one that called {@link #Init}. */
  public static boolean isThreadMain() throws MPIException {
    return Errors.general().call(() -> Session.current().isMainThread());
  }

  /** Returns the seconds since some moment, on a clock that never jumps. */
  public static double wtime() throws MPIException {
    return Environment.seconds();
  }

  /** Returns the unit of {@link #wtime}'s clock, in seconds. */
  public static double wtick() throws MPIException {
    return 1e-9;
  }

  /** Returns the version of the standard that Open MPI 5 follows. */
  public static Version getVersion() {
    return new Version(VERSION, SUBVERSION);
  }

  /** Names this library. */
  public static String getLibVersion() {
    return "Muster, with the Java bindings of Open MPI 5";
  }

  /** Returns the name of this rank's host. */
  public static String getProcessorName() throws MPIException {
    return Session.hostName();
  }

  /**
   * Allows buffered sends as many bytes as the array has. Their copies lie elsewhere on the heap.
   */
  public static void attachBuffer(byte[] buffer) throws MPIException {
    Errors.general().run(() -> Environment.allowBuffered(buffer.length));
    attached = buffer;
  }

  /** Waits until every buffered send has left, and returns the array that was attached. */
  public static byte @Nullable [] detachBuffer() throws MPIException {
    Errors.general().run(() -> Session.current().sendBuffer().detach());
    Environment.allowBuffered(0);
    byte[] buffer = attached;
    attached = null;
    return buffer;
  }

  /** Does nothing, as the standard asks of a library without a profiler. */
  public static void pControl(int level, Object argument) {}

  /** Returns a direct buffer of so many bytes, in the machine's byte order. */
  public static ByteBuffer newByteBuffer(int capacity) {
    return ByteBuffer.allocateDirect(capacity).order(ByteOrder.nativeOrder());
  }

  /** Returns a direct buffer of so many chars. */
  public static CharBuffer newCharBuffer(int capacity) {
    return newByteBuffer(Math.multiplyExact(capacity, Character.BYTES)).asCharBuffer();
  }

  /** Returns a direct buffer of so many shorts. */
  public static ShortBuffer newShortBuffer(int capacity) {
    return newByteBuffer(Math.multiplyExact(capacity, Short.BYTES)).asShortBuffer();
  }

  /** Returns a direct buffer of so many ints. */
  public static IntBuffer newIntBuffer(int capacity) {
    return newByteBuffer(Math.multiplyExact(capacity, Integer.BYTES)).asIntBuffer();
  }

  /** Returns a direct buffer of so many longs. */
  public static LongBuffer newLongBuffer(int capacity) {
    return newByteBuffer(Math.multiplyExact(capacity, Long.BYTES)).asLongBuffer();
  }

  /** Returns a direct buffer of so many floats. */
  public static FloatBuffer newFloatBuffer(int capacity) {
    return newByteBuffer(Math.multiplyExact(capacity, Float.BYTES)).asFloatBuffer();
  }

  /** Returns a direct buffer of so many doubles. */
  public static DoubleBuffer newDoubleBuffer(int capacity) {
    return newByteBuffer(Math.multiplyExact(capacity, Double.BYTES)).asDoubleBuffer();
  }

  /**
   * Views a buffer from an index on. It clears the buffer's limit, and moves its position there.
   */
  public static ByteBuffer slice(ByteBuffer buffer, int offset) {
    return buffer.clear().position(offset).slice().order(ByteOrder.nativeOrder());
  }

  /** Views an array from an index on. */
  public static ByteBuffer slice(byte[] array, int offset) {
    return slice(ByteBuffer.wrap(array), offset);
  }

  /**
   * Views a buffer from an index on. It clears the buffer's limit, and moves its position there.
   */
  public static CharBuffer slice(CharBuffer buffer, int offset) {
    return buffer.clear().position(offset).slice();
  }

  /** Views an array from an index on. */
  public static CharBuffer slice(char[] array, int offset) {
    return slice(CharBuffer.wrap(array), offset);
  }

  /**
   * Views a buffer from an index on. It clears the buffer's limit, and moves its position there.
   */
  public static ShortBuffer slice(ShortBuffer buffer, int offset) {
    return buffer.clear().position(offset).slice();
  }

  /** Views an array from an index on. */
  public static ShortBuffer slice(short[] array, int offset) {
    return slice(ShortBuffer.wrap(array), offset);
  }

  /**
   * Views a buffer from an index on. It clears the buffer's limit, and moves its position there.
   */
  public static IntBuffer slice(IntBuffer buffer, int offset) {
    return buffer.clear().position(offset).slice();
  }

  /** Views an array from an index on. */
  public static IntBuffer slice(int[] array, int offset) {
    return slice(IntBuffer.wrap(array), offset);
  }

  /**
   * Views a buffer from an index on. It clears the buffer's limit, and moves its position there.
   */
  public static LongBuffer slice(LongBuffer buffer, int offset) {
    return buffer.clear().position(offset).slice();
  }

  /** Views an array from an index on. */
  public static LongBuffer slice(long[] array, int offset) {
    return slice(LongBuffer.wrap(array), offset);
  }

  /**
   * Views a buffer from an index on. It clears the buffer's limit, and moves its position there.
   */
  public static FloatBuffer slice(FloatBuffer buffer, int offset) {
    return buffer.clear().position(offset).slice();
  }

  /** Views an array from an index on. */
  public static FloatBuffer slice(float[] array, int offset) {
    return slice(FloatBuffer.wrap(array), offset);
  }

  /**
   * Views a buffer from an index on. It clears the buffer's limit, and moves its position there.
   */
  public static DoubleBuffer slice(DoubleBuffer buffer, int offset) {
    return buffer.clear().position(offset).slice();
  }

  /** Views an array from an index on. */
  public static DoubleBuffer slice(double[] array, int offset) {
    return slice(DoubleBuffer.wrap(array), offset);
  }
}
