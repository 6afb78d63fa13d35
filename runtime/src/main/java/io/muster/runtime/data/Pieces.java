package io.muster.runtime.data;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The bytes of an encoded value. They are filled once and never change afterwards, so messages and
 * events share them instead of copying.
 *
 * <p>Most pieces are byte arrays that are small enough for a fragmented heap. The contents of one
 * of the value's large primitive arrays may instead be a piece of that array's own type: an
 * <i>array piece</i>. It stands for the same bytes, so how a value is cut into pieces never changes
 * what it means. What an array piece saves is copies:
 *
 * <ul>
 *   <li>A sender that waits until the value has left uses the program's own array as the piece
 *       ({@link PieceWriter#lending}).
 *   <li>A receiver that is given the sender's {@link #arrayTable} makes the same array pieces, so
 *       the data lands in arrays of the right type.
 *   <li>A reader that is the only one takes those arrays for its copy ({@link #forSoleReader}).
 * </ul>
 */
public final class Pieces {
  /** Leaves room under 2 GiB for the message that carries a value. */
  public static final int MAX_BYTES = Integer.MAX_VALUE - (16 << 20);

  /** A value up to this size is treated like the runtime's own small objects. */
  public static final int SMALL_BYTES = 4 << 10;

  /** An array of this size or more may be a piece of its own. */
  public static final int MIN_ARRAY_BYTES = SMALL_BYTES;

  public static final Pieces EMPTY = of(new byte[0]);

  public static final int PIECE_BYTES = 64 << 10;

  /** The {@link #arrayTable} of a value without array pieces. */
  public static final byte[] NO_ARRAYS = {};

  /** Each piece covers a whole array. All but the array pieces have the type {@code OBJECT}. */
  private final Span[] pieces;

  /** The index of the byte that follows each piece. */
  private final int[] ends;

  private final boolean hasSoleReader;

  /**
   * Is shown one stretch of bytes in a primitive array. {@code done} counts the bytes of the
   * stretches before it.
   */
  private interface RunVisitor {
    void visit(Object array, int offsetBytes, int countBytes, int done);
  }

  /**
   * A piece may be empty only if it is the only piece. An only piece must not be an array piece.
   */
  Pieces(Span[] pieces, boolean hasSoleReader) {
    this.pieces = pieces;
    this.hasSoleReader = hasSoleReader;
    this.ends = new int[pieces.length];
    for (int i = 0, end = 0; i < pieces.length; i++) {
      end = Math.addExact(end, (int) pieces[i].bytes());
      ends[i] = end;
    }
  }

  public static Pieces of(byte[] array) {
    return new Pieces(new Span[] {Span.ofObject(array)}, false);
  }

  /** Returns room for a value, or throws {@link OutOfMemoryError} and leaves the heap as it was. */
  public static Pieces allocate(int length) {
    return allocate(length, NO_ARRAYS, false);
  }

  /**
   * Like {@link #allocate(int)}, but with array pieces where the sender's {@link #arrayTable} has
   * them.
   *
   * @param hasSoleReader whether the result is to be as from {@link #forSoleReader}
   */
  public static Pieces allocate(int length, byte[] arrayTable, boolean hasSoleReader) {
    if (length <= SMALL_BYTES) {
      return of(new byte[length]);
    } else if (length > Headroom.HEAP_BYTES) {
      throw new OutOfMemoryError("the whole heap has " + Headroom.HEAP_BYTES + " bytes");
    }
    List<Span> pieces = new ArrayList<>();
    int done = 0;
    for (ArrayTable.Series series : ArrayTable.decode(arrayTable)) {
      if (hasSoleReader || fitsTwice(series.bytesEach())) {
        for (int i = 0; i < series.count(); i++) {
          addRoom(pieces, series.start(i) - done);
          pieces.add(Span.allocate(series.type(), series.length()));
          Headroom.check();
          done = series.start(i) + series.bytesEach();
        }
      }
    }
    addRoom(pieces, length - done);
    return new Pieces(pieces.toArray(new Span[0]), hasSoleReader);
  }

  /**
   * Tells whether the heap can be trusted to hold both an array piece of this size and the
   * program's own array. For a larger size, even a heap with enough room may lack two unbroken
   * stretches.
   */
  static boolean fitsTwice(int bytes) {
    return bytes <= Headroom.HEAP_BYTES / 8;
  }

  private static void addRoom(List<Span> pieces, int bytes) {
    for (int left = bytes; left > 0; left -= PIECE_BYTES) {
      pieces.add(Span.allocate(ElementType.OBJECT, Math.min(PIECE_BYTES, left)));
      Headroom.check();
    }
  }

  /** Returns the parts one after another, sharing their memory. */
  public static Pieces concat(List<Pieces> parts) {
    List<Span> pieces = new ArrayList<>();
    for (Pieces part : parts) {
      if (part.length() > 0) {
        pieces.addAll(Arrays.asList(part.pieces));
      }
    }
    return pieces.isEmpty() ? EMPTY : new Pieces(pieces.toArray(new Span[0]), false);
  }

  /**
   * Returns these bytes for a reader that may keep their array pieces. The caller vouches that
   * nothing reads or sends the bytes after that reader has begun, even if it fails.
   */
  public Pieces forSoleReader() {
    return isOneArray() ? this : new Pieces(pieces, true);
  }

  public int length() {
    return ends[ends.length - 1];
  }

  /** Tells whether {@link #toArray} copies nothing. */
  public boolean isOneArray() {
    return pieces.length == 1;
  }

  /** Returns the bytes in one array, which the caller must not change. */
  public byte[] toArray() {
    if (isOneArray()) {
      return (byte[]) pieces[0].memory;
    }
    byte[] whole = new byte[length()];
    copyTo(0, whole, 0, whole.length);
    return whole;
  }

  /** Returns where the array pieces lie, in at most 4 KiB, for a receiver's {@link #allocate}. */
  public byte[] arrayTable() {
    return isOneArray() ? NO_ARRAYS : ArrayTable.encode(pieces);
  }

  /** Returns a stream that throws {@link OutOfMemoryError} once its reader has filled the heap. */
  public PieceReader stream() {
    return new PieceReader(this);
  }

  /**
   * Returns the memory for a {@link Span}: the array if there is only one, and otherwise this
   * object.
   */
  Object memory() {
    return isOneArray() ? pieces[0].memory : this;
  }

  List<Span> pieces() {
    return Arrays.asList(pieces);
  }

  /** Returns how many bytes from an index on lie in the same piece. */
  int runAt(int index) {
    return ends[pieceAt(index)] - index;
  }

  /**
   * Returns the array whose bytes begin at an index, for the reader to keep. A sole reader gets the
   * array piece itself, and any other reader gets a copy.
   */
  Object arrayAt(int index, ElementType type, int length) {
    Span piece = pieces[pieceAt(index)];
    if (hasSoleReader
        && piece.type() == type
        && piece.length() == length
        && runAt(index) == piece.bytes()) {
      return piece.memory;
    }
    Object array = type.newArray(length);
    copyTo(index, array, 0, (int) type.bytes(length));
    return array;
  }

  /** Copies to the bytes of a primitive array, to a byte buffer or to other pieces. */
  void copyTo(int index, Object to, int at, int count) {
    forEachRun(
        index,
        count,
        (array, offset, run, done) -> {
          if (to instanceof Pieces target) {
            target.copyFrom(array, offset, at + done, run);
          } else {
            ArrayBytes.copy(array, offset, to, at + done, run);
          }
        });
  }

  /** Copies from the bytes of a primitive array, or from a byte buffer. */
  void copyFrom(Object from, int at, int index, int count) {
    forEachRun(
        index,
        count,
        (array, offset, run, done) -> ArrayBytes.copy(from, at + done, array, offset, run));
  }

  private void forEachRun(int index, int count, RunVisitor visitor) {
    for (int i = pieceAt(index), done = 0; done < count; i++) {
      int left = ends[i] - (index + done);
      int run = Math.min(left, count - done);
      visitor.visit(pieces[i].memory, (int) pieces[i].bytes() - left, run, done);
      done += run;
    }
  }

  private int pieceAt(int index) {
    int found = Arrays.binarySearch(ends, index);
    return found >= 0 ? found + 1 : -found - 1;
  }
}
