package io.muster.bootstrap.process;

import io.muster.bootstrap.control.DaemonThreads;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Copies one of a JVM's output pipes. */
final class OutputCopier {
  private final InputStream pipe;
  private final OutputSink sink;
  private final CountDownLatch done = new CountDownLatch(1);

  /**
   * Counts the start and the end of each read, so it is odd while the copying thread waits for the
   * pipe. Only that thread writes it.
   */
  private volatile long steps;

  private OutputCopier(InputStream pipe, OutputSink sink) {
    this.pipe = pipe;
    this.sink = sink;
  }

  static OutputCopier start(InputStream pipe, OutputSink sink) {
    OutputCopier copier = new OutputCopier(pipe, sink);
    DaemonThreads.start("pump", copier::copy);
    return copier;
  }

  private void copy() {
    byte[] buffer = new byte[16 << 10];
    for (int count = read(buffer); count >= 0; count = read(buffer)) {
      sink.write(buffer, 0, count);
    }
    sink.end();
    done.countDown();
  }

  private int read(byte[] buffer) {
    long before = steps;
    steps = before + 1;
    try {
      return pipe.read(buffer);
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
        sink.end();
        return;
      }
    }
  }
}
