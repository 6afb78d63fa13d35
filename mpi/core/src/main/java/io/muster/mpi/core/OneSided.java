package io.muster.mpi.core;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.Op;
import io.muster.Region;
import io.muster.Slice;
import io.muster.Window;
import io.muster.mpi.core.Transfer.Started;
import io.muster.mpi.core.TypeMap.Run;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What MPI calls a window: one of Muster's windows, in which every rank has attached one buffer.
 * This class reads and writes the buffers, and {@link Epochs} synchronizes the ranks. Thread-safe.
 *
 * <p>An MPI operation becomes one of Muster's operations for each run of the target's datatype. All
 * of them use one element type, the <em>carrier</em>, which {@link Exposure#carrier} chooses. They
 * work on the caller's own memory if a slice of the carrier type can view it. Otherwise they work
 * on a copy. An operation that fetches into a copy waits for the data, and writes it to the
 * caller's memory before it returns.
 */
public final class OneSided {
  /**
   * The place that an operation reads or writes in one rank's buffer. The rank may be the null
   * rank.
   */
  public record Target(int rank, long displacement, int count, TypeMap type) {}

  /**
   * Starts Muster's operation on one run of the target. The run has {@code length} elements. It
   * lies at {@code offset} in the region, and at {@code first} in the caller's data.
   */
  private interface RunStarter {
    Event<Void> start(Region region, long offset, int first, int length);
  }

  private final Context context;
  private final Window window;

  /**
   * A second window, used only for its locks. They make {@link #accumulateHere} atomic, and never
   * conflict with a lock that the program holds.
   */
  private final Window guard;

  private final Buffer memory;
  private final List<Exposure> parts;
  private final Epochs epochs;

  private OneSided(Context from, Function<Window, Buffer> provider, int bytes, int unitBytes) {
    if (bytes < 0) {
      throw ErrorClass.SIZE.error("a window cannot have %s bytes", bytes);
    } else if (unitBytes < 1) {
      throw ErrorClass.DISP.error("a window's displacements cannot count %s bytes", unitBytes);
    } else if (from.isInter()) {
      throw ErrorClass.COMM.error("a window needs an intracommunicator");
    }
    context = Contexts.withTopology(from, null);
    window = context.communicator().newWindow();
    guard = context.communicator().newWindow();
    memory = provider.apply(window);
    parts = Exposure.exchange(context, window, memory, bytes, unitBytes);
    epochs = new Epochs(context, window);
  }

  /** Collective: opens the first bytes of the program's buffer to the other ranks. */
  public static OneSided over(Context from, Buffer memory, int bytes, int unitBytes) {
    return new OneSided(from, window -> memory, bytes, unitBytes);
  }

  /** Collective: allocates {@code bytes} bytes, all 0, and opens them to the other ranks. */
  public static OneSided allocate(Context from, int bytes, int unitBytes) {
    return new OneSided(from, window -> window.allocate(bytes), bytes, unitBytes);
  }

  public Members members() {
    return context.members();
  }

  public Buffer memory() {
    return memory;
  }

  public Epochs epochs() {
    return epochs;
  }

  public Started put(Data data, Target to) {
    Basic carrier = carrier(to, data);
    if (carrier == null) {
      return Started.COMPLETE;
    }
    Slice source = outgoing(data, carrier);
    return start(
        to, carrier, (region, at, first, n) -> window.put(part(source, first, n), region, at));
  }

  public Started get(Data into, Target from) {
    Basic carrier = carrier(from, into);
    if (carrier == null) {
      return Started.COMPLETE;
    }
    return fetch(
        into,
        carrier,
        room ->
            start(
                from,
                carrier,
                (region, at, first, n) -> window.get(region, at, part(room, first, n))));
  }

  /**
   * Combines data into the target, and fills {@code previous}, unless null, with what was there.
   */
  public Started accumulate(Data data, @Nullable Data previous, Target to, Reducer reducer) {
    Basic carrier = carrier(to, data);
    if (carrier == null || (previous != null && carrier(to, previous) == null)) {
      return Started.COMPLETE;
    }
    Op op = windowOp(reducer, to.type, carrier);
    if (op == null) {
      accumulateHere(data, previous, to, Elementwise.combiner(reducer, to.type));
      return Started.COMPLETE;
    }
    Slice source = outgoing(data, carrier);
    if (previous == null) {
      return start(
          to,
          carrier,
          (region, at, first, n) -> window.accumulate(part(source, first, n), region, at, op));
    }
    return fetch(
        previous,
        carrier,
        room ->
            start(
                to,
                carrier,
                (region, at, first, n) ->
                    window.getAndAccumulate(
                        part(source, first, n), part(room, first, n), region, at, op)));
  }

  /** Returns the op with which the target can do an accumulation itself, or null. */
  private static @Nullable Op windowOp(Reducer reducer, TypeMap type, Basic carrier) {
    if (reducer.equals(Reducer.REPLACE)) {
      return Op.REPLACE;
    }
    boolean logical = List.of(Reducer.LAND, Reducer.LOR, Reducer.LXOR).contains(reducer);
    return reducer.combiner() != null || logical || carrier != type.wire()
        ? null
        : reducer.op(type);
  }

  /** For an op that Muster's windows lack: locks the target, reads it, combines and writes back. */
  private void accumulateHere(Data data, @Nullable Data previous, Target to, Combiner combiner) {
    Data operand = Data.allocate(to.count, to.type);
    Data current = Data.allocate(to.count, to.type);
    data.copyTo(operand);
    // Muster's locks belong to a rank, so this rank's threads take turns first.
    synchronized (guard) {
      try (Window.Lock held = guard.lock(to.rank)) {
        get(current, to).await();
        if (previous != null) {
          current.copyTo(previous);
        }
        combiner.combine(current, operand);
        put(operand, to).await();
      }
    }
  }

  /** Swaps one integer if it has the expected value, and waits for the previous value. */
  public void compareAndSwap(Data value, Data expected, Data previous, Target at) {
    Basic carrier = carrier(at, value);
    if (carrier == null) {
      return;
    } else if (carrier == Basic.FLOAT
        || carrier == Basic.DOUBLE
        || at.type.wireLength() != 1
        || carrier.bytes() != at.type.size()) {
      throw ErrorClass.TYPE.error(
          "compare-and-swap needs one integer, aligned in a window of such integers or of bytes");
    }
    Exposure part = parts.get(at.rank);
    long old =
        window
            .compareAndExchange(
                integer(expected, carrier),
                integer(value, carrier),
                part.region(carrier),
                at.displacement * part.unitBytes() / carrier.bytes())
            .await();
    ByteBuffer bytes = Storage.bytes(new byte[Long.BYTES], 0, Long.BYTES);
    switch (carrier) {
      case LONG -> bytes.putLong(0, old);
      case INT -> bytes.putInt(0, (int) old);
      case SHORT, CHAR -> bytes.putShort(0, (short) old);
      default -> bytes.put(0, (byte) old);
    }
    previous.unpack(bytes, 0);
  }

  private static long integer(Data data, Basic carrier) {
    return Array.getLong(recast(data, carrier).toArray(), 0);
  }

  /** Collective: waits for every rank's operations, then takes the memory back. */
  public void free() {
    window.fence();
    window.close();
    guard.close();
    context.free();
  }

  /** Checks an operation, and returns its carrier, or null if there is nothing to do. */
  private @Nullable Basic carrier(Target target, Data origin) {
    if (target.rank == Communicator.NO_RANK) {
      return null;
    }
    Exposure part = parts.get(context.peer(target.rank));
    if (target.count < 0) {
      throw ErrorClass.COUNT.error("the target's count is %s", target.count);
    }
    Basic wire = target.type.wire();
    long bytes = target.count * target.type.size();
    if (origin.bytes() != bytes
        || (bytes > 0
            && origin.wire() != wire
            && origin.wire() != Basic.BYTE
            && wire != Basic.BYTE)) {
      throw ErrorClass.TYPE.error(
          "the origin has %s bytes of %s, but the target %s of %s",
          origin.bytes(), origin.type(), bytes, target.type);
    }
    return bytes == 0 ? null : part.carrier(target.displacement, target.count, target.type);
  }

  private Started start(Target target, Basic carrier, RunStarter starter) {
    Exposure part = parts.get(target.rank);
    Region region = part.region(carrier);
    TypeMap type = target.type;
    int unit = carrier.bytes();
    long start = target.displacement * part.unitBytes();
    if (type.isDense()) {
      return Started.of(
          starter.start(region, start / unit, 0, (int) (target.count * type.size() / unit)));
    }
    List<Event<Void>> runs = new ArrayList<>();
    for (int item = 0, first = 0; item < target.count; item++) {
      for (Run run : type.runs()) {
        int length = (int) (run.bytes() / unit);
        runs.add(
            starter.start(
                region, (start + item * type.extent() + run.start()) / unit, first, length));
        first += length;
      }
    }
    return Started.of(Event.all(runs));
  }

  private static Slice part(Slice whole, int first, int length) {
    return length == whole.length() ? whole : whole.indexed(new int[] {first}, new int[] {length});
  }

  private static Slice outgoing(Data data, Basic carrier) {
    return (data.wire() == carrier ? data : recast(data, carrier)).slice();
  }

  /** Returns a copy of the data's bytes, as elements of another type. */
  private static Data recast(Data data, Basic basic) {
    byte[] bytes = new byte[Data.toLength(data.bytes())];
    data.pack(bytes, 0);
    return Data.of(bytes, 0, bytes.length / basic.bytes(), TypeMap.of(basic));
  }

  private static Started fetch(Data into, Basic carrier, Function<Slice, Started> operation) {
    Slice view = into.wire() == carrier ? into.view() : null;
    if (view != null) {
      return operation.apply(view);
    }
    Data copy = recast(into, carrier);
    operation.apply(copy.slice()).await();
    into.unpack(copy.storage(), 0);
    return Started.COMPLETE;
  }
}
