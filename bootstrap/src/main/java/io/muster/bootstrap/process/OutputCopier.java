package io.muster.bootstrap.process;

import io.muster.bootstrap.control.DaemonThreads;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.ObjIntConsumer;

/**
 * Copies one of a JVM's output pipes, in whole lines where other JVMs share the destination. A line
 * of more than {@value #MAX_LINE_BYTES} bytes goes in pieces.
 */
final class OutputCopier {
  static final int MAX_LINE_BYTES = 1 << 20;

  private final InputStream pipe;
  private final ObjIntConsumer<byte[]> sink;
  private final boolean wholeLines;
  private final CountDownLatch done = new CountDownLatch(1);

  /** Odd while the pump waits for the pipe. Only the pump's thread writes it. */
  private volatile long steps;

  private OutputCopier(InputStream pipe, ObjIntConsumer<byte[]> sink, boolean wholeLines) {
    this.pipe = pipe;
    this.sink = sink;
    this.wholeLines = wholeLines;
  }

  static OutputCopier start(InputStream pipe, ObjIntConsumer<byte[]> sink, boolean wholeLines) {
    OutputCopier pump = new OutputCopier(pipe, sink, wholeLines);
    DaemonThreads.start("pump", pump::copy);
    return pump;
  }

  private void copy() {
    byte[] buffer = new byte[16 << 10];
    int held = 0;
    for (int count = read(buffer, 0); count >= 0; count = read(buffer, held)) {
      int filled = held + count;
      int ready = wholeLines ? afterLastLine(buffer, held, filled) : filled;
      if (ready == 0 && filled == MAX_LINE_BYTES) {
        ready = filled;
      }
      if (ready > 0) {
        sink.accept(buffer, ready);
      }
      held = filled - ready;
      System.arraycopy(buffer, ready, buffer, 0, held);
      if (held == buffer.length) {
        buffer = Arrays.copyOf(buffer, 2 * held);
      }
    }
    if (held > 0) {
      buffer[held] = '\n';
      sink.accept(buffer, held + 1);
    }
    done.countDown();
  }

  /** A carriage return counts, so that a progress line shows. */
  private static int afterLastLine(byte[] buffer, int from, int to) {
    for (int i = to; i > from; i--) {
      if (buffer[i - 1] == '\n' || buffer[i - 1] == '\r') {
        return i;
      }
    }
    return 0;
  }

  private int read(byte[] buffer, int offset) {
    long before = steps;
    steps = before + 1;
    try {
      return pipe.read(buffer, offset, buffer.length - offset);
    } catch (IOException closed) {
      return -1;
    } finally {
      steps = before + 2;
    }
  }

  /**
   * Waits, once the JVM has ended, until what it wrote has been copied. A child of the JVM may hold
   * the pipe open, so an empty pipe counts as the end too.
   */
  void drain(Duration quiet) throws InterruptedException {
    for (long seen = steps; !done.await(quiet.toMillis(), TimeUnit.MILLISECONDS); seen = steps) {
      if (seen % 2 == 1 && seen == steps) {
        return;
      }
    }
  }
}
