package io.muster.runtime.checkpoint;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** One rank's encoded state, of any length, in chunks that are full but for the last. */
public record Snapshot(List<byte[]> chunks) {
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

    public Writer(ChunkPool pool) {
      this.pool = pool;
    }

    @Override
    public void write(int value) {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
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
