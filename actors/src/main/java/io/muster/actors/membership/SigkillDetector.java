package io.muster.actors.membership;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.muster.actors.security.SecurePort;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;

/**
 * Spots the JVMs on this machine that have been sent SIGKILL. Such a process runs no more, but its
 * sockets close only once the kernel has freed its memory, which takes tens of milliseconds, and
 * longer for a large heap. It sees nothing on systems other than Linux. Thread-safe.
 *
 * <p>Ranks look while they wait, however deep their stacks are. So this uses a monitor: the JVM
 * prints a warning when a stack overflows inside a {@code ReentrantLock}.
 */
final class SigkillDetector {
  private static final byte[] PENDING_SIGNALS = "\nShdPnd:".getBytes(US_ASCII);

  /** Bounds the descriptors and the time of a look. Other JVMs' deaths are only heard of later. */
  private static final int MAX_WATCHED = 16;

  /** Reading a status takes tens of microseconds, which must stay a small share of the time. */
  private static final long NANOS_PER_PROCESS = 500_000;

  private final IntConsumer onKilled;
  private final List<Watched> watched = new ArrayList<>();
  private final byte[] buffer = new byte[4096];
  private volatile long nextLookNanos = System.nanoTime();

  /** The open file stays with its process, even when another takes the number. */
  private record Watched(int jvm, RandomAccessFile status) {}

  /** {@code onKilled} hears once of each, on the thread that looked. */
  SigkillDetector(IntConsumer onKilled) {
    this.onKilled = onKilled;
  }

  synchronized void watch(int jvm, long pid) {
    long own = ProcessHandle.current().pid();
    try {
      // A /proc of another namespace would show other processes under these numbers.
      if (pid != own
          && watched.size() < MAX_WATCHED
          && Files.readSymbolicLink(Path.of("/proc/self")).toString().equals(Long.toString(own))) {
        watched.add(new Watched(jvm, new RandomAccessFile("/proc/" + pid + "/status", "r")));
      }
    } catch (IOException | UnsupportedOperationException expected) {
      // Its death will show when its sockets close.
    }
  }

  synchronized void forget(int jvm) {
    for (int i = watched.size() - 1; i >= 0; i--) {
      if (watched.get(i).jvm() == jvm) {
        SecurePort.closeQuietly(watched.remove(i).status());
      }
    }
  }

  /** Looks at every process, unless some thread has just done so. Allocates only on a find. */
  void look() {
    long now = System.nanoTime();
    if (now - nextLookNanos >= 0) {
      look(now);
    }
  }

  private synchronized void look(long now) {
    if (now - nextLookNanos < 0) {
      return;
    }
    nextLookNanos = now + NANOS_PER_PROCESS * Math.max(1, watched.size());
    for (int i = watched.size() - 1; i >= 0; i--) {
      Watched process = watched.get(i);
      if (isKilled(buffer, read(process.status()))) {
        onKilled.accept(process.jvm());
        forget(process.jvm());
      }
    }
  }

  private int read(RandomAccessFile status) {
    try {
      status.seek(0);
      return status.read(buffer);
    } catch (IOException gone) {
      return 0;
    }
  }

  /** The mask of pending signals is hexadecimal, with signal 1 in its lowest bit. */
  static boolean isKilled(byte[] status, int length) {
    int end = endOfMask(status, length);
    return end > 0 && "13579bdf".indexOf(status[end - 3]) >= 0;
  }

  /**
   * Returns 0 if there is none. The hot loop is apart, so that a first kill cannot deoptimize it.
   */
  private static int endOfMask(byte[] status, int length) {
    int line = -1;
    for (int at = 0; at < length; at++) {
      if (status[at] != '\n') {
        continue;
      }
      if (line >= 0) {
        return at - 3 > line ? at : 0;
      }
      int end = at + PENDING_SIGNALS.length;
      if (end <= length
          && Arrays.equals(status, at, end, PENDING_SIGNALS, 0, PENDING_SIGNALS.length)) {
        line = end;
      }
    }
    return 0;
  }
}
