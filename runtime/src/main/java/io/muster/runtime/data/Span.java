package io.muster.runtime.data;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Typed memory and its layout: what stands behind a {@code Slice}. The layout does the job of an
 * MPI datatype, but is never registered or cached. Immutable.
 *
 * <p>A span is {@linkplain #isPlain plain} if its elements lie side by side in a Java array. A copy
 * of a plain span is one bulk move, and {@link SpanCopy} copies all others.
 */
public final class Span {
  public static final Span EMPTY = allocate(ElementType.BYTE, 0);

  private final ElementType type;

  /** A primitive array, {@link Parts}, {@link Pieces}, or a buffer whose limit nobody moves. */
  final Object memory;

  private final int base;
  private final int length;
  final @Nullable Layout layout;
  private final boolean plain;

  private Span(ElementType type, Object memory, int base, int length, @Nullable Layout layout) {
    this.type = type;
    this.memory = memory;
    this.base = base;
    this.length = length;
    this.layout = layout;
    this.plain =
        layout == null
            && !(memory instanceof Buffer || memory instanceof Parts || memory instanceof Pieces);
  }

  public static Span ofArray(ElementType type, Object array, int capacity, int offset, int length) {
    if (offset < 0 || length < 0 || length > capacity - offset) {
      throw new IllegalArgumentException(
          "offset %s and length %s do not fit an array of %s".formatted(offset, length, capacity));
    }
    return new Span(type, array, offset, length, null);
  }

  /** Views the whole of an array of that type. */
  static Span ofArray(ElementType type, Object array) {
    return new Span(type, array, 0, Array.getLength(array), null);
  }

  /** Views a buffer of that type from its position to its limit. Booleans take a byte each. */
  public static Span ofBuffer(ElementType type, Buffer buffer) {
    if (buffer.hasArray() && type != ElementType.BOOLEAN) {
      Object array = buffer.array();
      return new Span(
          type, array, buffer.arrayOffset() + buffer.position(), buffer.remaining(), null);
    }
    return new Span(type, buffer.duplicate(), buffer.position(), buffer.remaining(), null);
  }

  /** Views bytes as elements of a type, in the buffer's byte order. */
  public static Span ofBytes(ElementType type, ByteBuffer bytes) {
    return ofBuffer(type, type.view(bytes));
  }

  /** Views arrays of that type one after another. */
  public static Span ofRows(ElementType type, Object[] rows) {
    List<Span> spans = new ArrayList<>(rows.length);
    for (Object row : rows) {
      if (row == null) {
        throw new NullPointerException("row " + spans.size() + " is null");
      }
      spans.add(ofArray(type, row));
    }
    return of(type, new Parts(spans, false));
  }

  /**
   * Views spans of one type one after another. With {@code disjoint}, the caller vouches that they
   * share no element.
   */
  public static Span concat(List<Span> spans, boolean disjoint) {
    if (spans.isEmpty()) {
      throw new IllegalArgumentException("concat() needs a slice, to know the element type");
    }
    ElementType type = spans.get(0).type;
    for (Span span : spans) {
      if (span.type != type) {
        throw new IllegalArgumentException(
            "concat() got slices of %s and of %s".formatted(type, span.type));
      }
    }
    return of(type, new Parts(spans, disjoint));
  }

  private static Span of(ElementType type, Parts parts) {
    return parts.spans().size() == 1
        ? parts.span(0)
        : new Span(type, parts, 0, parts.length(), null);
  }

  public static Span ofObject(byte[] encoded) {
    return new Span(ElementType.OBJECT, encoded, 0, encoded.length, null);
  }

  public static Span ofObject(Pieces encoded) {
    return new Span(ElementType.OBJECT, encoded.memory(), 0, encoded.length(), null);
  }

  public static Span of(int[] array) {
    return new Span(ElementType.INT, array, 0, array.length, null);
  }

  public static Span of(long[] array) {
    return new Span(ElementType.LONG, array, 0, array.length, null);
  }

  public static Span allocate(ElementType type, int length) {
    Object array = type.newArray(length);
    return new Span(type, array, 0, length, null);
  }

  public Span strided(int blocks, int blockLength, int stride) {
    return cut(0, Loops.strided(blocks, blockLength, stride));
  }

  public Span indexed(int[] offsets, int[] lengths) {
    return cut(0, Layout.Indexed.of(offsets, lengths));
  }

  /** Returns {@code count} elements from {@code offset} on. */
  public Span range(int offset, int count) {
    return cut(offset, Loops.strided(1, count, 0));
  }

  Span cut(int offset, Layout inner) {
    if (inner.reach() > length - offset) {
      throw new IllegalArgumentException(
          "the layout needs %s elements, but the slice has %s".formatted(inner.reach(), length));
    }
    int count = inner.length();
    if (layout != null) {
      return new Span(type, memory, base, count, new Layout.Nested(layout, offset, inner));
    }
    boolean oneRun = count > 0 && inner.run(0) == count;
    return oneRun
        ? new Span(type, memory, base + offset + inner.position(0), count, null)
        : new Span(type, memory, base + offset, count, inner);
  }

  public ElementType type() {
    return type;
  }

  public int length() {
    return length;
  }

  public long bytes() {
    return type.bytes(length);
  }

  /** Tells whether the elements lie side by side in a Java array. */
  public boolean isPlain() {
    return plain;
  }

  /** Returns the array behind a span that the runtime allocated. */
  public Object array() {
    return memory;
  }

  /** Returns the {@link Pieces#arrayTable} of a span that covers an encoded value. */
  public byte[] arrayTable() {
    return memory instanceof Pieces pieces ? pieces.arrayTable() : Pieces.NO_ARRAYS;
  }

  int base() {
    return base;
  }

  /** Returns this span, or throws if data cannot be received into it. */
  public Span writable() {
    if (plain) {
      return this;
    }
    if (isReadOnly()) {
      throw new IllegalArgumentException("this call writes to its slice, but it is read-only");
    }
    if ((layout != null && layout.overlapsItself())
        || (memory instanceof Parts parts && parts.overlapsItself())) {
      throw new IllegalArgumentException("this call writes to its slice, but its blocks overlap");
    }
    return this;
  }

  boolean isReadOnly() {
    return memory instanceof Parts parts
        ? parts.isReadOnly()
        : memory instanceof Buffer buffer && buffer.isReadOnly();
  }

  /** Returns this span, or a copy if writing to {@code other} might change it. */
  public Span apartFrom(Span other) {
    return Footprint.mayOverlap(this, other) ? plainCopy() : this;
  }

  /** Returns this span if it is plain, and otherwise a copy that is. */
  public Span toPlain() {
    return plain ? this : plainCopy();
  }

  Span plainCopy() {
    Span copy = allocate(type, length);
    copy(this, 0, copy, 0, length);
    return copy;
  }

  /**
   * Returns the number of elements of memory from this span's base through its last element, gaps
   * included.
   */
  int reach() {
    return layout == null ? length : (int) layout.reach();
  }

  /** Returns a span over all the memory that {@link #reach} counts. */
  Span hull() {
    return new Span(type, memory, base, reach(), null);
  }

  /** Copies {@code count} elements from {@code index} on into a frame. */
  public void writeTo(FrameBuffer frame, int at, int index, int count) {
    if (!plain) {
      SpanCopy.copy(this, index, frame.span(type), type.elements(at), count);
    } else if (count > 0) {
      frame.put(at, type, memory, base + index, count);
    }
  }

  /** Copies {@code count} elements out of a frame, to {@code index} on. */
  public void readFrom(FrameBuffer frame, int at, int index, int count) {
    if (!plain) {
      SpanCopy.copy(frame.span(type), type.elements(at), this, index, count);
    } else if (count > 0) {
      frame.get(at, type, memory, base + index, count);
    }
  }

  /** Copies between spans of one type. Unless both are plain, the ranges must not overlap. */
  public static void copy(Span from, int fromIndex, Span to, int toIndex, int count) {
    if (!from.plain || !to.plain) {
      SpanCopy.copy(from, fromIndex, to, toIndex, count);
    } else if (count > 0) {
      System.arraycopy(from.memory, from.base + fromIndex, to.memory, to.base + toIndex, count);
    }
  }

  /** Reads one element of an integer type. */
  public long getLong(int index) {
    if (!plain) {
      Span one = allocate(type, 1);
      copy(this, index, one, 0, 1);
      return one.getLong(0);
    }
    int at = base + index;
    return switch (type) {
      case LONG -> ((long[]) memory)[at];
      case INT -> ((int[]) memory)[at];
      case SHORT -> ((short[]) memory)[at];
      case CHAR -> ((char[]) memory)[at];
      default -> ((byte[]) memory)[at];
    };
  }

  /**
   * Tells whether two plain spans hold the same number at an index. As for {@link Math#min}, all
   * NaNs are alike and the two zeros differ.
   */
  public boolean isSameAt(int index, Span other) {
    int i = base + index;
    int j = other.base + index;
    return switch (type) {
      case DOUBLE -> Double.compare(((double[]) memory)[i], ((double[]) other.memory)[j]) == 0;
      case FLOAT -> Float.compare(((float[]) memory)[i], ((float[]) other.memory)[j]) == 0;
      default -> getLong(index) == other.getLong(index);
    };
  }

  /** Writes one element of an integer type, keeping its low bits. */
  public void setLong(int index, long value) {
    if (!plain) {
      Span one = allocate(type, 1);
      one.setLong(0, value);
      copy(one, 0, this, index, 1);
      return;
    }
    int at = base + index;
    switch (type) {
      case LONG -> ((long[]) memory)[at] = value;
      case INT -> ((int[]) memory)[at] = (int) value;
      case SHORT -> ((short[]) memory)[at] = (short) value;
      case CHAR -> ((char[]) memory)[at] = (char) value;
      default -> ((byte[]) memory)[at] = (byte) value;
    }
  }

  int position(int index) {
    return base + (layout == null ? index : layout.position(index));
  }

  int run(int index, int atMost) {
    return layout == null ? atMost : Math.min(atMost, layout.run(index));
  }

  int repeats(int index) {
    return layout == null ? 1 : layout.repeats(index);
  }

  int stride() {
    return layout == null ? 0 : layout.stride();
  }

  /** Tells whether the elements lie side by side in an array, a buffer or {@link Pieces}. */
  boolean isFlat() {
    return layout == null && !(memory instanceof Parts);
  }

  @Override
  public String toString() {
    return type + "[" + length + "]";
  }
}
