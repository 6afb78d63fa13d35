package io.muster;

import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Opaque;
import io.muster.runtime.data.Span;
import java.nio.ByteBuffer;

/**
 * A typed view of the user's memory. It copies nothing, and there is nothing to commit or free.
 * Immutable, so one slice can serve any number of calls. The two ends of a transfer must agree on
 * the element type, not on the layout.
 *
 * <p>Making a slice leaves its memory free; each call that takes one says when it is free again. A
 * null array or buffer throws {@link NullPointerException}.
 */
public final class Slice extends Opaque<Span> {

  private Slice(Span span) {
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
    return new Slice(Span.ofBuffer(b));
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
