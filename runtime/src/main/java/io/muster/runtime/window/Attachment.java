package io.muster.runtime.window;

import io.muster.runtime.data.Elements;
import io.muster.runtime.data.Operator;
import io.muster.runtime.data.Roots;
import io.muster.runtime.data.Span;
import io.muster.runtime.window.RegionId.Place;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The memory of one region, as this JVM reaches it. The ranks of the target's JVM share the
 * target's own object, and another JVM of the host makes its own over the memory that it has
 * mapped. Thread-safe.
 *
 * <p>An origin works in pieces. For each it enters the {@link Gate}, looks whether the region is
 * still attached, moves the data and leaves. A detach first marks the region and then passes
 * through the gate itself. So an origin either finishes its piece before the detach returns, or
 * sees the mark.
 *
 * <p>A direct operation never fails. Where it cannot go on, it says how far it has got, and the
 * origin sends the rest by message. The target then applies it, or names the error.
 */
public final class Attachment {
  /** What an origin moves in one turn at the gate. */
  private static final int PIECE_BYTES = 32 << 10;

  private final long signature;
  private final List<Gate> gates;

  /** Null if only the target may touch the memory: it has several gates, or is not aligned. */
  private final @Nullable Gate gate;

  // Null unless the memory is one stretch of an allocation.
  private final @Nullable AllocatedMemory allocation;
  private final @Nullable Place place;

  private final int slot;
  private final long stamp;

  /** Null once the target has detached this very object. */
  private volatile @Nullable Span memory;

  private Attachment(
      Span memory,
      boolean aligned,
      List<Gate> gates,
      @Nullable AllocatedMemory allocation,
      @Nullable Place place,
      long signature) {
    this.signature = signature;
    this.gates = gates;
    this.gate = aligned && gates.size() == 1 ? gates.get(0) : null;
    this.allocation = allocation;
    this.place = place;
    this.slot = place == null ? AllocatedMemory.NO_SLOT : place.slot();
    this.stamp = place == null ? 0 : place.stamp();
    this.memory = memory;
  }

  /** Attaches memory at its target, which must {@link #detach} it in the end. */
  static Attachment of(Span memory, long signature) {
    Roots roots = new Roots(memory);
    Roots.Stretch stretch = Roots.stretchOf(memory);
    AllocatedMemory allocation = stretch == null ? null : Allocations.of(stretch.root());
    Place place = null;
    if (stretch != null && allocation != null) {
      long stamp = allocation.newStamp();
      boolean bigEndian = stretch.order().equals(ByteOrder.BIG_ENDIAN);
      place =
          new Place(
              allocation.address(), stretch.offset(), bigEndian, allocation.occupy(stamp), stamp);
    }
    return new Attachment(
        memory, roots.isAligned(), Gates.acquire(roots.all()), allocation, place, signature);
  }

  /** Maps a region of another JVM, or returns null if that cannot be done. */
  static @Nullable Attachment map(RegionId region, Place place, MemoryFiles files, long signature) {
    AllocatedMemory allocation = Allocations.open(place.address(), files);
    if (allocation == null) {
      return null;
    }
    Span memory = Span.ofBytes(region.type(), bytesOf(region, allocation, place));
    boolean aligned = new Roots(memory).isAligned();
    return new Attachment(
        memory, aligned, List.of(allocation.gate()), allocation, place, signature);
  }

  private static ByteBuffer bytesOf(RegionId region, AllocatedMemory allocation, Place place) {
    return allocation.slice(
        place.offset(),
        (int) region.type().bytes((int) region.length()),
        place.bigEndian() ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
  }

  /** Returns what another process needs to map the region, or null if it cannot. */
  @Nullable Place sharedPlace() {
    return place != null && slot != AllocatedMemory.NO_SLOT && place.address().hasFile()
        ? place
        : null;
  }

  /** Tells whether a region names this memory. One from an earlier job may have the same serial. */
  boolean matches(RegionId region) {
    Span attached = memory;
    Place named = region.place();
    return attached != null
        && attached.type() == region.type()
        && attached.length() == region.length()
        && (named == null
            || (place != null
                && named.stamp() == stamp
                && named.address().id() == place.address().id()));
  }

  /** Returns the region's bytes, or null unless they are allocated and still attached. */
  public @Nullable ByteBuffer view(RegionId region) {
    return allocation == null || place == null || memory() == null
        ? null
        : bytesOf(region, allocation, place);
  }

  /** Returns how much allocated memory this object keeps from being freed. */
  int pinnedBytes() {
    return allocation == null ? 0 : allocation.root.capacity();
  }

  /** Returns null once the region is detached. */
  public @Nullable Span memory() {
    return allocation == null || slot == AllocatedMemory.NO_SLOT || allocation.holds(slot, stamp)
        ? memory
        : null;
  }

  /** For the target, under its lock. An origin may yet finish a piece; see {@link #isQuiet}. */
  void detach() {
    Span attached = memory;
    if (attached != null) {
      memory = null;
      if (allocation != null && slot != AllocatedMemory.NO_SLOT) {
        allocation.vacate(slot, stamp);
      }
      Gates.release(new Roots(attached).all());
    }
  }

  /**
   * Keeps the memory's gates in {@link Gates} until the returned action is run. A detach may have
   * to wait for an origin's piece, and meanwhile the same array must not be attached behind a new
   * gate.
   */
  Runnable pinGates() {
    Span attached = memory;
    Set<Object> roots = attached == null ? Set.of() : new Roots(attached).all();
    List<Gate> unused = Gates.acquire(roots);
    return () -> Gates.release(roots);
  }

  /** For the target: keeps a dead JVM out of the memory, if that JVM could have mapped it. */
  void bar(long deadSignature) {
    if (gate != null && sharedPlace() != null) {
      gate.bar(deadSignature);
    }
  }

  /** For the target, under its lock: takes all the gates, and tells whether it could. */
  boolean enterAll(Vicinity vicinity) {
    for (int i = 0; i < gates.size(); i++) {
      if (!gates.get(i).enterOrTakeOver(signature, vicinity::isGone)) {
        gates.subList(0, i).forEach(entered -> entered.leave(signature));
        return false;
      }
    }
    return true;
  }

  void leaveAll() {
    for (int i = 0; i < gates.size(); i++) {
      gates.get(i).leave(signature);
    }
  }

  /** For the target, under its lock. Tells whether every piece begun before this call is over. */
  boolean isQuiet(Vicinity vicinity) {
    if (gate == null) {
      return true;
    }
    boolean entered = enterAll(vicinity);
    if (entered) {
      leaveAll();
    }
    return entered;
  }

  /**
   * Copies the elements from {@code offset} on to {@code previous}, if there is one, and then
   * combines {@code operands} into them, if there are any. Returns how many elements it has done.
   */
  public int transfer(
      int offset, int count, @Nullable Span previous, @Nullable Span operands, Operator op) {
    int done = 0;
    while (done < count && gate != null && gate.enter(signature)) {
      try {
        Span attached = memory();
        if (attached == null || gate.isBarred(signature)) {
          break;
        }
        int piece = Math.min(count - done, attached.type().elements(PIECE_BYTES));
        if (previous != null) {
          Elements.copy(attached, offset + done, previous, done, piece);
        }
        if (operands != null) {
          Elements.combine(op, operands, done, attached, offset + done, piece);
        }
        done += piece;
      } finally {
        gate.leave(signature);
      }
    }
    return done;
  }

  /** Does {@link #update}, or returns null if it has done nothing. */
  public @Nullable Long updateAtOnce(
      int offset, Operator op, long value, boolean compares, long expected) {
    if (gate == null || !gate.enter(signature)) {
      return null;
    }
    try {
      Span attached = memory();
      return attached == null || gate.isBarred(signature)
          ? null
          : update(attached, offset, op, value, compares, expected);
    } finally {
      gate.leave(signature);
    }
  }

  /** Applies an op to one integer, unless it {@code compares} unequal. Returns the old value. */
  static long update(
      Span memory, int offset, Operator op, long value, boolean compares, long expected) {
    long old = Elements.getLong(memory, offset);
    if (!compares || old == expected) {
      Elements.setLong(memory, offset, op.apply(old, value));
    }
    return old;
  }
}
