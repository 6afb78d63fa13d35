package io.muster.runtime.data;

import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps users' values from taking the last of the heap. A single array that does not fit fails only
 * its own allocation. But a value in many pieces would fill the heap until any thread's next
 * allocation failed.
 *
 * <p>So this class holds a reserve of memory by soft references, which the garbage collector frees
 * before it lets an allocation fail. Other threads then live on the freed memory, while the thread
 * that makes pieces finds the reserve gone and gives up. The collector cannot free what a thread is
 * holding, so the reserve is made in small blocks, and is checked without taking a reference.
 * Thread-safe.
 */
public final class Headroom {
  /** The most that the heap can grow to. */
  public static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();

  private static final int BLOCK_BYTES = 64 << 10;
  private static final int BLOCKS = (int) Math.min(HEAP_BYTES / 16 / BLOCK_BYTES + 1, 128);

  private static volatile List<SoftReference<byte[]>> reserve = List.of();

  private static volatile @Nullable Runnable probe;

  private Headroom() {}

  /** For tests: runs an action, which may throw, wherever a user's value takes more heap. */
  public static void probeWith(@Nullable Runnable action) {
    probe = action;
  }

  /** Throws {@link OutOfMemoryError} unless the heap has room for the reserve. */
  static void check() {
    Runnable action = probe;
    if (action != null) {
      action.run();
    }
    if (!isWhole(reserve)) {
      renew();
    }
  }

  /**
   * Allocates the reserve again. The collector also frees soft references just for their age, so
   * only repeated losses prove that the heap is full.
   */
  private static synchronized void renew() {
    for (int attempt = 0; !isWhole(reserve); attempt++) {
      if (attempt == 2) {
        throw new OutOfMemoryError("Java heap space");
      }
      reserve = List.of();
      List<SoftReference<byte[]>> blocks = new ArrayList<>(BLOCKS);
      while (blocks.size() < BLOCKS) {
        blocks.add(new SoftReference<>(new byte[BLOCK_BYTES]));
      }
      reserve = blocks;
    }
  }

  /**
   * Checks only the first and the last block, since a collection frees the oldest blocks, the
   * youngest, or all.
   */
  private static boolean isWhole(List<SoftReference<byte[]>> blocks) {
    return !blocks.isEmpty()
        && !blocks.get(0).refersTo(null)
        && !blocks.get(blocks.size() - 1).refersTo(null);
  }
}
