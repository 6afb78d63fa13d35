package io.muster;

import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Span;
import java.nio.ByteBuffer;

/**
 * A typed view of the user's memory. It copies nothing, and there is nothing to commit or free.
 * Immutable, so one slice can serve any number of calls. The two ends of a transfer must agree on
 * the element type, not on the layout.
 *
 * <p>Every method is local, and throws {@link IllegalArgumentException} for a view that reaches
 * outside its memory.
 */
public final class Slice {
  private final Span span;

  private Slice(Span span) {
    this.span = span;
  }

  /** Views a whole array. */
  public static Slice of(boolean[] a) {
    return of(a, 0, a.length);
  }

  /** Views {@code length} elements from {@code offset}. */
  public static Slice of(boolean[] a, int offset, int length) {
    return new Slice(Span.ofArray(ElementType.BOOLEAN, a, a.length, offset, length));
  }

  /** Views a whole array. */
  public static Slice of(byte[] a) {
    return of(a, 0, a.length);
  }

  /** Views {@code length} elements from {@code offset}. */
  public static Slice of(byte[] a, int offset, int length) {
    return new Slice(Span.ofArray(ElementType.BYTE, a, a.length, offset, length));
  }

  /** Views a whole array. */
  public static Slice of(char[] a) {
    return of(a, 0, a.length);
  }

  /** Views {@code length} elements from {@code offset}. */
  public static Slice of(char[] a, int offset, int length) {
    return new Slice(Span.ofArray(ElementType.CHAR, a, a.length, offset, length));
  }

  /** Views a whole array. */
  public static Slice of(short[] a) {
    return of(a, 0, a.length);
  }

  /** Views {@code length} elements from {@code offset}. */
  public static Slice of(short[] a, int offset, int length) {
    return new Slice(Span.ofArray(ElementType.SHORT, a, a.length, offset, length));
  }

  /** Views a whole array. */
  public static Slice of(int[] a) {
    return of(a, 0, a.length);
  }

  /** Views {@code length} elements from {@code offset}. */
  public static Slice of(int[] a, int offset, int length) {
    return new Slice(Span.ofArray(ElementType.INT, a, a.length, offset, length));
  }

  /** Views a whole array. */
  public static Slice of(long[] a) {
    return of(a, 0, a.length);
  }

  /** Views {@code length} elements from {@code offset}. */
  public static Slice of(long[] a, int offset, int length) {
    return new Slice(Span.ofArray(ElementType.LONG, a, a.length, offset, length));
  }

  /** Views a whole array. */
  public static Slice of(float[] a) {
    return of(a, 0, a.length);
  }

  /** Views {@code length} elements from {@code offset}. */
  public static Slice of(float[] a, int offset, int length) {
    return new Slice(Span.ofArray(ElementType.FLOAT, a, a.length, offset, length));
  }

  /** Views a whole array. */
  public static Slice of(double[] a) {
    return of(a, 0, a.length);
  }

  /** Views {@code length} elements from {@code offset}. */
  public static Slice of(double[] a, int offset, int length) {
    return new Slice(Span.ofArray(ElementType.DOUBLE, a, a.length, offset, length));
  }

  /** Views the bytes from the buffer's present position to its limit. Neither ever moves. */
  public static Slice of(ByteBuffer b) {
    return new Slice(Span.ofBuffer(b));
  }

  /**
   * Views {@code blocks} runs of {@code blockLength} elements, the first at this slice's start and
   * each {@code stride} elements after the start of the last. Blocks that overlap can be sent but
   * not received into.
   */
  public Slice strided(int blocks, int blockLength, int stride) {
    return new Slice(span.strided(blocks, blockLength, stride));
  }

  /**
   * Views one run of {@code lengths[i]} elements at each {@code offsets[i]} from this slice's
   * start, in the order given. Both arrays are copied. Blocks that overlap can be sent but not
   * received into.
   */
  public Slice indexed(int[] offsets, int[] lengths) {
    return new Slice(span.indexed(offsets, lengths));
  }

  /** Returns the number of elements in view. */
  public long length() {
    return span.length();
  }

  @Override
  public String toString() {
    return "Slice of " + span;
  }
}
