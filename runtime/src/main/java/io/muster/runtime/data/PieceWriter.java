package io.muster.runtime.data;

import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Collects a value's bytes as {@link Pieces}. If the heap runs out it lets go of them and only
 * counts the rest, so that the failure can give the value's size.
 */
public final class PieceWriter extends OutputStream {
  private static final byte[] NONE = {};

  private final List<byte[]> full = new ArrayList<>(0);
  private byte[] last = NONE;
  private int filled;
  private long length;
  private @Nullable OutOfMemoryError shortage;

  @Override
  public void write(int oneByte) {
    write(new byte[] {(byte) oneByte}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int count) {
    length += count;
    if (length > Pieces.MAX_BYTES) {
      throw new IllegalArgumentException(
          "The value takes more than the limit of 2 GiB. Send it in parts, or as a Slice.");
    }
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

  /** Most values come in one write, and then take one array of just their size. */
  private void extend(int wanted) {
    if (filled > 0) {
      full.add(last);
    }
    last = new byte[filled == 0 ? Math.min(wanted, Pieces.PIECE_BYTES) : Pieces.PIECE_BYTES];
    filled = 0;
    if (length > Pieces.SMALL_BYTES) {
      Headroom.check();
    }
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

  /** Returns all that was written, or throws the {@link OutOfMemoryError} that it met. */
  public Pieces finish() {
    if (shortage != null) {
      throw shortage;
    }
    byte[][] arrays = full.toArray(new byte[full.size() + 1][]);
    arrays[full.size()] = filled == last.length ? last : Arrays.copyOf(last, filled);
    return new Pieces(arrays);
  }
}
