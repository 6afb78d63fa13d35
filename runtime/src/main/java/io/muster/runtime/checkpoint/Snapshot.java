package io.muster.runtime.checkpoint;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * One rank's encoded state, of any length, in chunks that are full but for the last.
 *
 * @param version of the format; only a snapshot that was read from a disk can have an old one
 */
public record Snapshot(List<byte[]> chunks, int version) {
  public Snapshot(List<byte[]> chunks) {
    this(chunks, Manifest.VERSION);
  }

  public long bytes() {
    return chunks.isEmpty()
        ? 0
        : (chunks.size() - 1L) * ChunkPool.CHUNK_BYTES + chunks.get(chunks.size() - 1).length;
  }

  public InputStream open() {
    return new SequenceInputStream(
        Collections.enumeration(chunks.stream().map(ByteArrayInputStream::new).toList()));
  }

  /** Makes a snapshot of what is written to it. */
  public static final class Writer extends OutputStream {
    private final ChunkPool pool;
    private final List<byte[]> chunks = new ArrayList<>();
    private int used = ChunkPool.CHUNK_BYTES;
    private long roomBytes;

    /** Writing more than {@code maxBytes} throws {@link IllegalStateException}. */
    public Writer(ChunkPool pool, long maxBytes) {
      this.pool = pool;
      this.roomBytes = maxBytes;
    }

    @Override
    public void write(int value) {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
      roomBytes -= length;
      if (roomBytes < 0) {
        throw new IllegalStateException("the state is too large to keep");
      }
      for (int done = 0, count; done < length; done += count) {
        if (used == ChunkPool.CHUNK_BYTES) {
          chunks.add(pool.take(ChunkPool.CHUNK_BYTES));
          used = 0;
        }
        count = Math.min(length - done, ChunkPool.CHUNK_BYTES - used);
        System.arraycopy(bytes, offset + done, chunks.get(chunks.size() - 1), used, count);
        used += count;
      }
    }

    public Snapshot finish() {
      if (used < ChunkPool.CHUNK_BYTES) {
        byte[] last = chunks.remove(chunks.size() - 1);
        chunks.add(Arrays.copyOf(last, used));
        pool.give(last);
      }
      return new Snapshot(chunks);
    }
  }
}
