package io.muster.testkit;

import io.muster.runtime.data.FrameBuffer;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The frames on their way from one node to another, in order. A fault acts on those that are sent
 * after it. Like TCP, the queue loses nothing while it is cut. Thread-safe, for one reader.
 */
final class FrameQueue {
  /** The sender's credit, which is that of a TCP link. */
  private static final int CAPACITY_BYTES = 2 << 20;

  private final Queue<Frame> frames = new ConcurrentLinkedQueue<>();
  private final ScheduledExecutorService timer;
  private final Runnable wakeReader;
  private int queuedBytes;
  private long delayNanos;
  private boolean cut;
  private boolean closed;
  private int heals;

  /**
   * A frame arrives when it is due. One that was sent while the queue was cut is {@code held} until
   * the next heal, and a heal also releases the frames that are not due yet.
   */
  record Frame(FrameBuffer buffer, int bytes, long dueNanos, boolean held, int heals) {}

  FrameQueue(ScheduledExecutorService timer, Runnable wakeReader) {
    this.timer = timer;
    this.wakeReader = wakeReader;
  }

  synchronized boolean hasRoom(int bytes) {
    return closed || queuedBytes + bytes <= CAPACITY_BYTES;
  }

  synchronized void add(FrameBuffer buffer, int bytes) {
    if (closed) {
      return;
    }
    queuedBytes += bytes;
    frames.add(new Frame(buffer, bytes, System.nanoTime() + delayNanos, cut, heals));
    if (delayNanos > 0) {
      var unused = timer.schedule(wakeReader, delayNanos, TimeUnit.NANOSECONDS);
    } else {
      wakeReader.run();
    }
  }

  /** Takes the next frame, if it has arrived. */
  @Nullable Frame poll() {
    Frame next = frames.peek();
    if (next == null) {
      return null;
    }
    synchronized (this) {
      if (next.heals() == heals && (next.held() || System.nanoTime() - next.dueNanos() < 0)) {
        return null;
      }
      queuedBytes -= next.bytes();
      return frames.poll();
    }
  }

  synchronized void delay(long nanos) {
    delayNanos = nanos;
  }

  synchronized void cut() {
    cut = true;
  }

  synchronized void heal() {
    cut = false;
    delayNanos = 0;
    heals++;
    wakeReader.run();
  }

  /** Drops whatever is sent from now on. */
  synchronized void close() {
    closed = true;
  }

  synchronized boolean isCut() {
    return cut;
  }

  /** Tells whether not even a heartbeat would get through. */
  synchronized boolean isSilent() {
    return cut || closed;
  }
}
