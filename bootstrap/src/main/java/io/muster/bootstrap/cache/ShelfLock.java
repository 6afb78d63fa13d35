package io.muster.bootstrap.cache;

import io.muster.runtime.settings.Setting;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;

/**
 * Keeps launchers from filling the same cache entry at once. The lock only saves work, so a
 * launcher goes on without it if the file system has no locks or the holder is stuck.
 *
 * @param quiet how long a launcher waits before it tells the user
 */
record ShelfLock(Attempt attempt, Duration quiet, Duration limit, Consumer<String> say) {
  private static final long POLL_MILLIS = 50;

  /** Tries to lock a file, and tells whether it did. */
  interface Attempt {
    boolean tryLock(FileChannel file) throws IOException;
  }

  static ShelfLock usual() {
    return new ShelfLock(
        ShelfLock::tryLock,
        Duration.ofSeconds(15),
        Duration.ofMinutes(2),
        note -> System.err.println("muster: " + note));
  }

  static boolean tryLock(FileChannel file) throws IOException {
    try {
      return file.tryLock() != null;
    } catch (OverlappingFileLockException heldInThisJvm) {
      return false;
    }
  }

  /** Takes the lock, which closing the channel frees, or returns without it. */
  void acquire(FileChannel file, Path shelf) throws InterruptedException {
    long startNanos = System.nanoTime();
    boolean said = false;
    try {
      while (!attempt.tryLock(file)) {
        long waitedNanos = System.nanoTime() - startNanos;
        if (!said && waitedNanos >= quiet.toNanos()) {
          said = true;
          say.accept(
              "waiting up to %s for another launch, which is writing to %s"
                  .formatted(Setting.describe(limit), shelf));
        }
        if (waitedNanos >= limit.toNanos()) {
          return;
        }
        Thread.sleep(POLL_MILLIS);
      }
    } catch (IOException noLocks) {
      // Some file systems have no locks. Lustre is often mounted without them.
    }
  }
}
