package io.muster.runtime.data;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Typed memory and its layout: what stands behind a {@code Slice}. The layout is all there is to a
 * datatype here, so nothing is ever registered or cached for one. Immutable.
 */
public final class Span {
  public static final Span EMPTY = allocate(ElementType.BYTE, 0);

  private final ElementType type;

  /** A primitive array, {@link Pieces}, or a buffer whose limit nobody moves. */
  private final Object memory;

  /** What the user handed over, to tell whether two spans may share elements. */
  private final Object origin;

  private final int base;
  private final int length;
  private final @Nullable Layout layout;

  private Span(
      ElementType type,
      Object memory,
      Object origin,
      int base,
      int length,
      @Nullable Layout layout) {
    this.type = type;
    this.memory = memory;
    this.origin = origin;
    this.base = base;
    this.length = length;
    this.layout = layout;
  }

  public static Span ofArray(ElementType type, Object array, int capacity, int offset, int length) {
    if (offset < 0 || length < 0 || length > capacity - offset) {
      throw new IllegalArgumentException(
          "offset %d and length %d do not fit an array of %d".formatted(offset, length, capacity));
    }
    return new Span(type, array, array, offset, length, null);
  }

  public static Span ofBuffer(ByteBuffer buffer) {
    if (buffer.hasArray()) {
      byte[] array = buffer.array();
      int offset = buffer.arrayOffset() + buffer.position();
      return ofArray(ElementType.BYTE, array, array.length, offset, buffer.remaining());
    }
    return new Span(
        ElementType.BYTE, buffer.duplicate(), buffer, buffer.position(), buffer.remaining(), null);
  }

  public static Span ofObject(byte[] encoded) {
    return new Span(ElementType.OBJECT, encoded, encoded, 0, encoded.length, null);
  }

  public static Span ofObject(Pieces encoded) {
    return new Span(ElementType.OBJECT, encoded.memory(), encoded, 0, encoded.length(), null);
  }

  public static Span of(int[] array) {
    return new Span(ElementType.INT, array, array, 0, array.length, null);
  }

  public static Span of(long[] array) {
    return new Span(ElementType.LONG, array, array, 0, array.length, null);
  }

  public static Span allocate(ElementType type, int length) {
    Object array = type.newArray(length);
    return new Span(type, array, array, 0, length, null);
  }

  public Span strided(int blocks, int blockLength, int stride) {
    return cut(new Layout.Strided(blocks, blockLength, stride));
  }

  public Span indexed(int[] offsets, int[] lengths) {
    return cut(Layout.Indexed.of(offsets, lengths));
  }

  private Span cut(Layout inner) {
    if (inner.reach() > length) {
      throw new IllegalArgumentException(
          "the layout needs %d elements, but the slice has %d".formatted(inner.reach(), length));
    }
    Layout whole = layout == null ? inner : new Layout.Nested(layout, inner);
    return new Span(type, memory, origin, base, inner.length(), whole);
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
    return layout == null && !(memory instanceof ByteBuffer || memory instanceof Pieces);
  }

  /** Returns the array behind a span that the runtime allocated. */
  public Object array() {
    return memory;
  }

  int base() {
    return base;
  }

  /** Returns this span, or throws if data cannot be received into it. */
  public Span writable() {
    if (memory instanceof ByteBuffer buffer && buffer.isReadOnly()) {
      throw new IllegalArgumentException("this call writes to its slice, but it is read-only");
    }
    if (layout != null && layout.overlapsItself()) {
      throw new IllegalArgumentException("this call writes to its slice, but its blocks overlap");
    }
    return this;
  }

  /** Returns this span, or a copy if writing to {@code other} might change it. */
  public Span apartFrom(Span other) {
    if (origin != other.origin || end() <= other.base || other.end() <= base) {
      return this;
    }
    Span copy = allocate(type, length);
    copy(this, 0, copy, 0, length);
    return copy;
  }

  private long end() {
    return base + (layout == null ? length : layout.reach());
  }

  /** Copies {@code count} elements from {@code index} on into a frame. */
  public void writeTo(FrameBuffer frame, int at, int index, int count) {
    for (int done = 0, run; done < count; done += run) {
      run = run(index + done, count - done);
      frame.put(at + (int) type.bytes(done), type, memory, position(index + done), run);
    }
  }

  /** Copies {@code count} elements out of a frame, to {@code index} on. */
  public void readFrom(FrameBuffer frame, int at, int index, int count) {
    for (int done = 0, run; done < count; done += run) {
      run = run(index + done, count - done);
      frame.get(at + (int) type.bytes(done), type, memory, position(index + done), run);
    }
  }

  /** Copies between spans of one type. Unless both are plain, the ranges must not overlap. */
  public static void copy(Span from, int fromIndex, Span to, int toIndex, int count) {
    for (int done = 0, run; done < count; done += run) {
      run = to.run(toIndex + done, from.run(fromIndex + done, count - done));
      move(
          from.memory,
          from.position(fromIndex + done),
          to.memory,
          to.position(toIndex + done),
          run);
    }
  }

  private static void move(Object from, int fromAt, Object to, int toAt, int count) {
    if (from instanceof Pieces source) {
      source.forEachRun(
          fromAt, count, (array, offset, run, done) -> move(array, offset, to, toAt + done, run));
    } else if (to instanceof Pieces target) {
      target.forEachRun(
          toAt, count, (array, offset, run, done) -> move(from, fromAt + done, array, offset, run));
    } else if (from instanceof ByteBuffer source) {
      if (to instanceof ByteBuffer target) {
        target.put(toAt, source, fromAt, count);
      } else {
        source.get(fromAt, (byte[]) to, toAt, count);
      }
    } else if (to instanceof ByteBuffer target) {
      target.put(toAt, (byte[]) from, fromAt, count);
    } else {
      System.arraycopy(from, fromAt, to, toAt, count);
    }
  }

  /** Reads one element of an integer type. */
  public long getLong(int index) {
    int at = position(index);
    return switch (type) {
      case LONG -> ((long[]) memory)[at];
      case INT -> ((int[]) memory)[at];
      case SHORT -> ((short[]) memory)[at];
      case CHAR -> ((char[]) memory)[at];
      default -> memory instanceof ByteBuffer buffer ? buffer.get(at) : ((byte[]) memory)[at];
    };
  }

  /** Writes one element of an integer type, narrowing as a cast does. */
  public void setLong(int index, long value) {
    int at = position(index);
    switch (type) {
      case LONG -> ((long[]) memory)[at] = value;
      case INT -> ((int[]) memory)[at] = (int) value;
      case SHORT -> ((short[]) memory)[at] = (short) value;
      case CHAR -> ((char[]) memory)[at] = (char) value;
      default -> {
        if (memory instanceof ByteBuffer buffer) {
          buffer.put(at, (byte) value);
        } else {
          ((byte[]) memory)[at] = (byte) value;
        }
      }
    }
  }

  private int position(int index) {
    return base + (layout == null ? index : layout.position(index));
  }

  private int run(int index, int atMost) {
    return layout == null ? atMost : Math.min(atMost, layout.run(index));
  }

  @Override
  public String toString() {
    return type + "[" + length + "]";
  }
}
