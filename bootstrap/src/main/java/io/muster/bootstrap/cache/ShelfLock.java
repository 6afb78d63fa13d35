package io.muster.bootstrap.cache;

import io.muster.runtime.settings.Setting;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;

/**
 * Keeps launchers from filling the same entry at once. That only saves work, so a launcher goes on
 * without the lock where the file system has none, or its holder is stuck.
 *
 * @param quiet how long a wait goes unmentioned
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
      // Lustre, for one, is often mounted without them.
    }
  }
}
