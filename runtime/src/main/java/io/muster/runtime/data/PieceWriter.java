package io.muster.runtime.data;

import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Collects a value's bytes as {@link Pieces}. If the heap runs out, the writer drops the bytes and
 * only counts the rest, so that the error can give the value's size.
 */
public final class PieceWriter extends OutputStream {
  private static final byte[] NONE = {};

  private final boolean lends;
  private final List<Span> full = new ArrayList<>(0);
  private byte[] last = NONE;
  private int filled;
  private long length;
  private @Nullable OutOfMemoryError shortage;

  /** Makes a writer whose result shares no memory with the value. */
  public PieceWriter() {
    this(false);
  }

  private PieceWriter(boolean lends) {
    this.lends = lends;
  }

  /**
   * Returns a writer whose result refers to the value's own large arrays, instead of copying them.
   * That result is valid only while the program cannot change those arrays.
   */
  public static PieceWriter lending() {
    return new PieceWriter(true);
  }

  @Override
  public void write(int oneByte) {
    write(new byte[] {(byte) oneByte}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int count) {
    count(count);
    try {
      for (int done = 0; done < count && shortage == null; ) {
        if (filled == last.length) {
          extend(count - done);
        }
        int run = Math.min(count - done, last.length - filled);
        System.arraycopy(bytes, offset + done, last, filled, run);
        filled += run;
        done += run;
      }
    } catch (OutOfMemoryError e) {
      discard();
      shortage = e;
    }
  }

  /**
   * Writes the contents of a primitive array of at least {@link Pieces#MIN_ARRAY_BYTES}. Some other
   * bytes must have been written first.
   *
   * @param mayChange whether the array may change before the rest of the value is written
   */
  public void writeArray(Object array, boolean mayChange) {
    Span contents = Span.ofArray(ElementType.ofArray(array.getClass()), array);
    count(contents.bytes());
    if (shortage != null) {
      return;
    }
    int bytes = (int) contents.bytes();
    try {
      endPiece();
      if (lends && !mayChange) {
        full.add(contents);
      } else if (Pieces.fitsTwice(bytes)) {
        full.add(contents.plainCopy());
        Headroom.check();
      } else {
        Pieces copy = Pieces.allocate(bytes);
        copy.copyFrom(array, 0, 0, bytes);
        full.addAll(copy.pieces());
      }
    } catch (OutOfMemoryError e) {
      discard();
      shortage = e;
    }
  }

  private void count(long bytes) {
    length += bytes;
    if (length > Pieces.MAX_BYTES) {
      throw new IllegalArgumentException(
          "The value takes more than the limit of 2 GiB. Send it in parts, or as a Slice.");
    }
  }

  /**
   * Begins a new piece. Most values come in one write, so a first piece has just that write's size.
   */
  private void extend(int wanted) {
    int size = filled == 0 ? Math.min(wanted, Pieces.PIECE_BYTES) : Pieces.PIECE_BYTES;
    endPiece();
    last = new byte[size];
    if (length > Pieces.SMALL_BYTES) {
      Headroom.check();
    }
  }

  private void endPiece() {
    if (filled > 0) {
      full.add(Span.ofObject(filled == last.length ? last : Arrays.copyOf(last, filled)));
    }
    last = NONE;
    filled = 0;
  }

  /** Frees what was written. */
  public void discard() {
    full.clear();
    last = NONE;
  }

  /** Returns how many bytes were written, whether or not they were kept. */
  public long length() {
    return length;
  }

  /** Returns all that was written, or throws the {@link OutOfMemoryError} that a write met. */
  public Pieces finish() {
    if (shortage != null) {
      throw shortage;
    } else if (full.isEmpty() && filled == last.length) {
      return Pieces.of(last);
    }
    endPiece();
    return new Pieces(full.toArray(new Span[0]), false);
  }
}
