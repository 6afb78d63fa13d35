package io.muster.runtime.transport;

import io.muster.runtime.data.FrameBuffer;
import io.muster.runtime.link.Link;
import io.muster.runtime.link.Ring;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * What the ranks of a JVM have sent to one of them. Any thread may add to it, and senders take
 * turns on this object's monitor. Only the holder of the rank's lock reads it, and needs no monitor
 * for that.
 *
 * <p>A message is one frame in a {@link Ring}. If the ring is full, the frame waits on the heap,
 * and so do all later ones until the reader has caught up. So adding never fails or waits. The
 * senders' eager credit is what bounds the heap that this takes.
 */
final class RankQueue {
  /** The largest eager message, with its header. */
  private static final int FRAME_BYTES = (64 << 10) + Header.BYTES;

  private static final int CAPACITY = 128 << 10;

  // Guarded by this.
  private final ArrayDeque<FrameBuffer> overflow = new ArrayDeque<>(0);
  private final ArrayDeque<Runnable> errands = new ArrayDeque<>(0);
  private @Nullable Ring writer;

  /** The same memory, in another object, so that the two ends share no field. */
  private volatile @Nullable Ring reader;

  /** Whether the rank has something to read that must not wait for its next call. */
  private volatile boolean urgent;

  /** Whether the rank wants every message delivered at once, since it has one to wait for. */
  private volatile boolean armed;

  void add(OutboundMessage message, boolean isUrgent) {
    int bytes = Header.BYTES + (int) message.type.bytes(message.count);
    synchronized (this) {
      Ring ring = writer != null ? writer : open();
      int at = overflow.isEmpty() ? ring.claim(bytes) : Link.NO_ROOM;
      if (at == Link.NO_ROOM) {
        overflow.add(write(message, new FrameBuffer(ByteBuffer.allocate(bytes)), 0));
        urgent = true;
      } else {
        write(message, ring.frames(), at);
        ring.commit(bytes);
        ring.clearAhead();
        if (isUrgent) {
          urgent = true;
        }
      }
    }
    // The rank arms and then looks for a frame, and the sender does the reverse. One sees the
    // other.
    VarHandle.fullFence();
  }

  private static FrameBuffer write(OutboundMessage message, FrameBuffer frames, int at) {
    message.write(frames.bytes(), at, 0);
    message.payload().writeTo(frames, at + Header.BYTES, message.first(), message.count);
    return frames;
  }

  /** Threads look at the memory without a lock, so only the garbage collector may free it. */
  private Ring open() {
    int bytes = Ring.footprint(CAPACITY, FRAME_BYTES);
    ByteBuffer memory = ByteBuffer.allocateDirect(bytes + 2 * Ring.LINE).alignedSlice(Ring.LINE);
    Ring ring = new Ring(memory, CAPACITY, FRAME_BYTES);
    writer = ring;
    reader = new Ring(memory, CAPACITY, FRAME_BYTES);
    return ring;
  }

  /** Has an action run under the rank's lock, in no order with the messages. */
  synchronized void addErrand(Runnable errand) {
    errands.add(errand);
    urgent = true;
  }

  /** Needs no lock, and is only a hint without the rank's. */
  boolean hasAny() {
    return urgent || hasFrame();
  }

  /**
   * Needs no lock. Tells whether there is something that must not wait for the rank's next call.
   */
  boolean needsReader() {
    return urgent || (armed && hasFrame());
  }

  private boolean hasFrame() {
    Ring ring = reader;
    return ring != null && ring.hasFrame();
  }

  void setArmed(boolean wanted) {
    // Senders read this line, so it is written only when it changes.
    if (armed != wanted) {
      armed = wanted;
    }
  }

  /** Takes one frame, if there is one, and tells whether it took it. */
  interface Reader {
    boolean onFrame(FrameBuffer frames, int at);
  }

  /** Offers the oldest frame, or runs an errand. Tells whether either was taken off the queue. */
  boolean read(Reader to) {
    Ring ring = reader;
    if (ring != null && ring.hasFrame()) {
      boolean taken = to.onFrame(ring.frames(), ring.peek());
      if (taken) {
        ring.skip();
      }
      return taken;
    }
    return urgent && readTheRest(to);
  }

  private boolean readTheRest(Reader to) {
    Runnable errand;
    FrameBuffer frame;
    synchronized (this) {
      if (hasFrame()) {
        // It was added before anything that waits on the heap.
        return true;
      }
      errand = errands.poll();
      frame = overflow.peek();
      urgent = frame != null || !errands.isEmpty();
    }
    if (errand != null) {
      errand.run();
      return true;
    } else if (frame == null || !to.onFrame(frame, 0)) {
      return false;
    }
    synchronized (this) {
      overflow.remove();
    }
    return true;
  }
}
