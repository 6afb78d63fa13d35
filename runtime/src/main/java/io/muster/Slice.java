package io.muster;

import io.muster.runtime.data.Boxes;
import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Opaque;
import io.muster.runtime.data.Span;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Arrays;

/**
 * A typed view of the user's memory. It copies nothing, and there is nothing to commit or free.
 * Immutable, so one slice can serve any number of calls. The two ends of a transfer must agree on
 * the element type, not on the layout.
 *
 * <p>Slices overlap if they share a byte, whichever arrays, buffers or views of buffers they were
 * made from.
 *
 * <p>Making a slice leaves its memory free; each call that takes one says when it is free again. A
 * null array or buffer throws {@link NullPointerException}.
 */
public final class Slice extends Opaque<Span> {

  Slice(Span span) {
    super(span);
  }

  /** Local: views a whole array. */
  public static Slice of(boolean[] a) {
    return of(a, 0, a.length);
  }

  /**
   * Local: views {@code length} elements from {@code offset}.
   *
   * @throws IllegalArgumentException if they reach outside the array
   */
  public static Slice of(boolean[] a, int offset, int length) {
    return new Slice(Span.ofArray(ElementType.BOOLEAN, a, a.length, offset, length));
  }

  /** Local: views a whole array. */
  public static Slice of(byte[] a) {
    return of(a, 0, a.length);
  }

  /**
   * Local: views {@code length} elements from {@code offset}.
   *
   * @throws IllegalArgumentException if they reach outside the array
   */
  public static Slice of(byte[] a, int offset, int length) {
    return new Slice(Span.ofArray(ElementType.BYTE, a, a.length, offset, length));
  }

  /** Local: views a whole array. */
  public static Slice of(char[] a) {
    return of(a, 0, a.length);
  }

  /**
   * Local: views {@code length} elements from {@code offset}.
   *
   * @throws IllegalArgumentException if they reach outside the array
   */
  public static Slice of(char[] a, int offset, int length) {
    return new Slice(Span.ofArray(ElementType.CHAR, a, a.length, offset, length));
  }

  /** Local: views a whole array. */
  public static Slice of(short[] a) {
    return of(a, 0, a.length);
  }

  /**
   * Local: views {@code length} elements from {@code offset}.
   *
   * @throws IllegalArgumentException if they reach outside the array
   */
  public static Slice of(short[] a, int offset, int length) {
    return new Slice(Span.ofArray(ElementType.SHORT, a, a.length, offset, length));
  }

  /** Local: views a whole array. */
  public static Slice of(int[] a) {
    return of(a, 0, a.length);
  }

  /**
   * Local: views {@code length} elements from {@code offset}.
   *
   * @throws IllegalArgumentException if they reach outside the array
   */
  public static Slice of(int[] a, int offset, int length) {
    return new Slice(Span.ofArray(ElementType.INT, a, a.length, offset, length));
  }

  /** Local: views a whole array. */
  public static Slice of(long[] a) {
    return of(a, 0, a.length);
  }

  /**
   * Local: views {@code length} elements from {@code offset}.
   *
   * @throws IllegalArgumentException if they reach outside the array
   */
  public static Slice of(long[] a, int offset, int length) {
    return new Slice(Span.ofArray(ElementType.LONG, a, a.length, offset, length));
  }

  /** Local: views a whole array. */
  public static Slice of(float[] a) {
    return of(a, 0, a.length);
  }

  /**
   * Local: views {@code length} elements from {@code offset}.
   *
   * @throws IllegalArgumentException if they reach outside the array
   */
  public static Slice of(float[] a, int offset, int length) {
    return new Slice(Span.ofArray(ElementType.FLOAT, a, a.length, offset, length));
  }

  /** Local: views a whole array. */
  public static Slice of(double[] a) {
    return of(a, 0, a.length);
  }

  /**
   * Local: views {@code length} elements from {@code offset}.
   *
   * @throws IllegalArgumentException if they reach outside the array
   */
  public static Slice of(double[] a, int offset, int length) {
    return new Slice(Span.ofArray(ElementType.DOUBLE, a, a.length, offset, length));
  }

  /** Local: views the bytes from the buffer's present position to its limit. Neither ever moves. */
  public static Slice of(ByteBuffer b) {
    return new Slice(Span.ofBuffer(ElementType.BYTE, b));
  }

  /** Local: views the chars from the buffer's present position to its limit. Neither ever moves. */
  public static Slice of(CharBuffer b) {
    return new Slice(Span.ofBuffer(ElementType.CHAR, b));
  }

  /**
   * Local: views the shorts from the buffer's present position to its limit. Neither ever moves.
   */
  public static Slice of(ShortBuffer b) {
    return new Slice(Span.ofBuffer(ElementType.SHORT, b));
  }

  /** Local: views the ints from the buffer's present position to its limit. Neither ever moves. */
  public static Slice of(IntBuffer b) {
    return new Slice(Span.ofBuffer(ElementType.INT, b));
  }

  /** Local: views the longs from the buffer's present position to its limit. Neither ever moves. */
  public static Slice of(LongBuffer b) {
    return new Slice(Span.ofBuffer(ElementType.LONG, b));
  }

  /**
   * Local: views the floats from the buffer's present position to its limit. Neither ever moves.
   */
  public static Slice of(FloatBuffer b) {
    return new Slice(Span.ofBuffer(ElementType.FLOAT, b));
  }

  /**
   * Local: views the doubles from the buffer's present position to its limit. Neither ever moves.
   */
  public static Slice of(DoubleBuffer b) {
    return new Slice(Span.ofBuffer(ElementType.DOUBLE, b));
  }

  /**
   * Local: views the rows that the array holds now, one after another. Their lengths may differ.
   */
  public static Slice of(boolean[][] rows) {
    return new Slice(Span.ofRows(ElementType.BOOLEAN, rows));
  }

  /**
   * Local: views the rows that the array holds now, one after another. Their lengths may differ.
   */
  public static Slice of(byte[][] rows) {
    return new Slice(Span.ofRows(ElementType.BYTE, rows));
  }

  /**
   * Local: views the rows that the array holds now, one after another. Their lengths may differ.
   */
  public static Slice of(char[][] rows) {
    return new Slice(Span.ofRows(ElementType.CHAR, rows));
  }

  /**
   * Local: views the rows that the array holds now, one after another. Their lengths may differ.
   */
  public static Slice of(short[][] rows) {
    return new Slice(Span.ofRows(ElementType.SHORT, rows));
  }

  /**
   * Local: views the rows that the array holds now, one after another. Their lengths may differ.
   */
  public static Slice of(int[][] rows) {
    return new Slice(Span.ofRows(ElementType.INT, rows));
  }

  /**
   * Local: views the rows that the array holds now, one after another. Their lengths may differ.
   */
  public static Slice of(long[][] rows) {
    return new Slice(Span.ofRows(ElementType.LONG, rows));
  }

  /**
   * Local: views the rows that the array holds now, one after another. Their lengths may differ.
   */
  public static Slice of(float[][] rows) {
    return new Slice(Span.ofRows(ElementType.FLOAT, rows));
  }

  /**
   * Local: views the rows that the array holds now, one after another. Their lengths may differ.
   */
  public static Slice of(double[][] rows) {
    return new Slice(Span.ofRows(ElementType.DOUBLE, rows));
  }

  /**
   * Local: views slices one after another. Parts that overlap can be sent but not received into.
   *
   * @throws IllegalArgumentException if there is no part, they differ in element type, or they come
   *     to 2^31 elements or more
   */
  public static Slice concat(Slice... parts) {
    return new Slice(Span.concat(Arrays.stream(parts).map(Opaque::contentOf).toList(), false));
  }

  /**
   * Local: takes this slice for a row-major array of {@code sizes}, in which the last index runs
   * fastest, and views {@code lengths[d]} elements from {@code starts[d]} on in each dimension d.
   * The view is row-major too. The three arrays are free on return.
   *
   * @throws IllegalArgumentException if the arrays differ in length, the product of {@code sizes}
   *     is not this slice's length, or the box reaches outside
   */
  public Slice box(int[] sizes, int[] starts, int[] lengths) {
    return new Slice(Boxes.cut(contentOf(this), sizes, starts, lengths));
  }

  /**
   * Local: views {@code blocks} runs of {@code blockLength} elements, the first at this slice's
   * start and each {@code stride} elements after the start of the last. Blocks that overlap can be
   * sent but not received into.
   *
   * @throws IllegalArgumentException for a negative argument, a block that reaches outside this
   *     slice, or 2^31 elements or more
   */
  public Slice strided(int blocks, int blockLength, int stride) {
    return new Slice(contentOf(this).strided(blocks, blockLength, stride));
  }

  /**
   * Local: views one run of {@code lengths[i]} elements at each {@code offsets[i]} from this
   * slice's start, in the order given. Both arrays are copied. Blocks that overlap can be sent but
   * not received into.
   *
   * @throws IllegalArgumentException if the arrays differ in length, and as {@link #strided} does
   */
  public Slice indexed(int[] offsets, int[] lengths) {
    return new Slice(contentOf(this).indexed(offsets, lengths));
  }

  /** Local: returns the number of elements in view. */
  public long length() {
    return contentOf(this).length();
  }

  /** Local: gives the element type and the length, for diagnostics. */
  @Override
  public String toString() {
    return "Slice of " + contentOf(this);
  }
}
