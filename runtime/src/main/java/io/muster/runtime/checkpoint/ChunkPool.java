package io.muster.runtime.checkpoint;

import java.util.ArrayDeque;

/**
 * The arrays of one rank's dropped snapshots, for its next ones. Fresh arrays would cost more to
 * clear and to collect than the copy does. It holds only what snapshots held before. Thread-safe.
 */
public final class ChunkPool {
  /**
   * Just under 128 KiB, so that such arrays with their headers fill a region of the heap exactly.
   */
  public static final int CHUNK_BYTES = (128 << 10) - 64;

  private final ArrayDeque<byte[]> free = new ArrayDeque<>();

  /** Returns an array of {@code bytes} or {@link #CHUNK_BYTES}, whichever is less. */
  public synchronized byte[] take(long bytes) {
    return bytes >= CHUNK_BYTES && !free.isEmpty()
        ? free.pop()
        : new byte[(int) Math.min(bytes, CHUNK_BYTES)];
  }

  /** Nothing may use the array afterwards. */
  public synchronized void give(byte[] chunk) {
    if (chunk.length == CHUNK_BYTES) {
      free.push(chunk);
    }
  }

  public synchronized void trimTo(long bytes) {
    while (free.size() > bytes / CHUNK_BYTES) {
      free.pop();
    }
  }
}
