package io.muster.bootstrap.launched;

import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.TimeUnit;

/**
 * The standard input of rank 0's JVM on another host, which asks the launcher for more when it has
 * run dry.
 */
final class RequestedInput extends InputStream {
  /**
   * A buffered stream calls {@link #available} right after each read, which must not fetch more
   * input. A call after this much time is taken to come from the program.
   */
  private static final long AFTER_READ_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  private final InputStream pipe;
  private final Runnable request;
  private volatile long readNanos = System.nanoTime() - AFTER_READ_NANOS;
  private volatile boolean requested;

  RequestedInput(InputStream pipe, Runnable request) {
    this.pipe = pipe;
    this.request = request;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    if (length > 0 && pipe.available() == 0) {
      requestOnce();
    }
    int count = pipe.read(bytes, offset, length);
    requested = false;
    readNanos = System.nanoTime();
    return count;
  }

  @Override
  public int available() throws IOException {
    int count = pipe.available();
    if (count == 0 && System.nanoTime() - readNanos >= AFTER_READ_NANOS) {
      requestOnce();
    }
    return count;
  }

  private void requestOnce() {
    if (!requested) {
      requested = true;
      request.run();
    }
  }
}
