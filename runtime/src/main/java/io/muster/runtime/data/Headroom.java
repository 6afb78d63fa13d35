package io.muster.runtime.data;

import java.lang.ref.SoftReference;
import org.jspecify.annotations.Nullable;

/**
 * Keeps users' values from taking the last of the heap. One array that does not fit fails alone,
 * but a value in many pieces would fill the heap until any thread's next allocation failed.
 *
 * <p>The collector frees a soft reserve before it lets an allocation fail. So other threads live on
 * the reserve, while the one that makes pieces finds it gone and gives up. Thread-safe.
 */
public final class Headroom {
  /** The most that the heap can grow to. */
  public static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();

  private static final int RESERVE_BYTES = (int) Math.min(HEAP_BYTES / 16, 8 << 20);

  private static volatile SoftReference<byte[]> reserve = new SoftReference<>(null);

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
    if (reserve.get() == null) {
      renew();
    }
  }

  private static synchronized void renew() {
    if (reserve.get() == null) {
      reserve = new SoftReference<>(new byte[RESERVE_BYTES]);
    }
  }
}
