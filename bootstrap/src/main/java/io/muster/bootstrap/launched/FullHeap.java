package io.muster.bootstrap.launched;

import io.muster.bootstrap.process.ExitStatus;
import org.jspecify.annotations.Nullable;

/**
 * Ends a JVM whose heap is full with a status that says so, since a report in words or an orderly
 * stop would need heap. Nothing here allocates once {@link #prepare} has run.
 */
final class FullHeap {
  private static final Runtime RUNTIME = Runtime.getRuntime();

  /** How the JVM's messages begin when it is the heap that ran out, and not threads or buffers. */
  private static final String[] MESSAGES = {"Java heap space", "GC overhead limit"};

  private static final int MAX_CAUSES = 16;

  private FullHeap() {}

  /** Loads and links what the other methods need, while there is still heap for that. */
  static void prepare() {
    haltIfCauseOf(new OutOfMemoryError(""));
  }

  static boolean isCauseOf(@Nullable Throwable thrown) {
    for (int i = 0; thrown != null && i < MAX_CAUSES; i++, thrown = thrown.getCause()) {
      String message = thrown instanceof OutOfMemoryError ? thrown.getMessage() : null;
      for (String known : MESSAGES) {
        if (message != null && message.startsWith(known)) {
          return true;
        }
      }
    }
    return false;
  }

  static void haltIfCauseOf(Throwable thrown) {
    if (isCauseOf(thrown)) {
      RUNTIME.halt(ExitStatus.OUT_OF_HEAP);
    }
  }

  /** The handler of uncaught exceptions for Muster's own threads. */
  static void onUncaught(Thread thread, Throwable thrown) {
    haltIfCauseOf(thrown);
    thread.getThreadGroup().uncaughtException(thread, thrown);
  }
}
