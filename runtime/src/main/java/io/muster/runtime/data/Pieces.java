package io.muster.runtime.data;

import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The bytes of an encoded value, in arrays that are small enough for a fragmented heap. They are
 * filled once and never change afterwards, so messages and events share them instead of copying.
 */
public final class Pieces {
  /** Leaves room under 2 GiB for the message that carries a value. */
  public static final int MAX_BYTES = Integer.MAX_VALUE - (16 << 20);

  /** A value up to this size is treated like the runtime's own small objects. */
  public static final int SMALL_BYTES = 4 << 10;

  public static final Pieces EMPTY = of(new byte[0]);

  public static final int PIECE_BYTES = 64 << 10;

  private final byte[][] arrays;

  /** The index of the byte that follows each array. */
  private final int[] ends;

  /** Takes bytes that lie side by side, after {@code done} others. */
  interface RunVisitor {
    void visit(byte[] array, int offset, int count, int done);
  }

  /** Only a sole array may be empty. */
  Pieces(byte[][] arrays) {
    this.arrays = arrays;
    this.ends = new int[arrays.length];
    for (int i = 0, end = 0; i < arrays.length; i++) {
      end = Math.addExact(end, arrays[i].length);
      ends[i] = end;
    }
  }

  public static Pieces of(byte[] array) {
    return new Pieces(new byte[][] {array});
  }

  /** Returns room for a value, or throws {@link OutOfMemoryError} and leaves the heap as it was. */
  public static Pieces allocate(int length) {
    if (length <= SMALL_BYTES) {
      return of(new byte[length]);
    } else if (length > Headroom.HEAP_BYTES) {
      throw new OutOfMemoryError("the whole heap has " + Headroom.HEAP_BYTES + " bytes");
    }
    byte[][] arrays = new byte[(length - 1) / PIECE_BYTES + 1][];
    for (int i = 0; i < arrays.length; i++) {
      arrays[i] = new byte[Math.min(PIECE_BYTES, length - i * PIECE_BYTES)];
      Headroom.check();
    }
    return new Pieces(arrays);
  }

  /** Returns the parts one after another, sharing their memory. */
  public static Pieces concat(List<Pieces> parts) {
    List<byte[]> arrays = new ArrayList<>();
    for (Pieces part : parts) {
      if (part.length() > 0) {
        arrays.addAll(Arrays.asList(part.arrays));
      }
    }
    return arrays.isEmpty() ? EMPTY : new Pieces(arrays.toArray(new byte[0][]));
  }

  public int length() {
    return ends[ends.length - 1];
  }

  /** Returns the bytes in one array, which the caller must not change. */
  public byte[] toArray() {
    if (arrays.length == 1) {
      return arrays[0];
    }
    byte[] whole = new byte[length()];
    forEachRun(
        0,
        whole.length,
        (array, offset, count, done) -> System.arraycopy(array, offset, whole, done, count));
    return whole;
  }

  /** Returns what a {@link Span} keeps: the one array if there is just one. */
  Object memory() {
    return arrays.length == 1 ? arrays[0] : this;
  }

  void forEachRun(int index, int count, RunVisitor visitor) {
    int found = Arrays.binarySearch(ends, index);
    for (int i = found >= 0 ? found + 1 : -found - 1, done = 0; done < count; i++) {
      int left = ends[i] - (index + done);
      int run = Math.min(left, count - done);
      visitor.visit(arrays[i], arrays[i].length - left, run, done);
      done += run;
    }
  }

  /** Returns a stream that throws {@link OutOfMemoryError} once its reader has filled the heap. */
  public InputStream stream() {
    return new InputStream() {
      private int position;

      @Override
      public int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
      }

      @Override
      public int read(byte[] into, int at, int room) {
        Headroom.check();
        int taken = Math.min(room, length() - position);
        forEachRun(
            position,
            taken,
            (array, offset, count, done) ->
                System.arraycopy(array, offset, into, at + done, count));
        position += taken;
        return taken == 0 && room > 0 ? -1 : taken;
      }
    };
  }
}
