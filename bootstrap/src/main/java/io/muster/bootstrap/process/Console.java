package io.muster.bootstrap.process;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * The standard output and error of the launcher, or of an agent. One lock covers both, so lines
 * stay whole when they go to the same pipe. A slow reader slows the ranks that print, but never the
 * launcher's own work: up to {@value #MAX_NOTES} of its notes wait their turn. Thread-safe.
 */
public final class Console {
  private static final int MAX_NOTES = 4096;

  private final OutputStream out = new FileOutputStream(FileDescriptor.out);
  private final OutputStream err = new FileOutputStream(FileDescriptor.err);
  private final CompletableFuture<IOException> broken = new CompletableFuture<>();
  private final ThreadPoolExecutor notes =
      new ThreadPoolExecutor(
          1,
          1,
          0,
          TimeUnit.SECONDS,
          new ArrayBlockingQueue<>(MAX_NOTES),
          new ThreadPoolExecutor.DiscardPolicy());

  /** Prints a note of the launcher's own to standard error. Never blocks. */
  public void say(String note) {
    byte[] bytes = ("muster: " + note + "\n").getBytes(Charset.defaultCharset());
    notes.execute(() -> error(bytes, bytes.length));
  }

  /** Completes when standard output takes no more. */
  public CompletableFuture<IOException> broken() {
    return broken;
  }

  synchronized void output(byte[] bytes, int length) {
    try {
      out.write(bytes, 0, length);
    } catch (IOException e) {
      broken.complete(e);
    }
  }

  synchronized void error(byte[] bytes, int length) {
    try {
      err.write(bytes, 0, length);
    } catch (IOException expected) {
      // There is nowhere left to say so.
    }
  }

  /** Takes no more notes, and waits for those that are left. */
  public void finish(Duration limit) throws InterruptedException {
    notes.shutdown();
    notes.awaitTermination(limit.toMillis(), TimeUnit.MILLISECONDS);
  }
}
