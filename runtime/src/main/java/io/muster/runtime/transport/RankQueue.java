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
 * <p>A message is its header and its data, in consecutive frames of a {@link Ring}. If the ring is
 * full, a frame waits on the heap, and so do all later ones until the reader has caught up. So
 * adding never fails or waits. The senders' eager credit is what bounds the heap that this takes.
 */
final class RankQueue {
  /** Small enough that the receiver copies one frame out while the sender copies the next in. */
  private static final int DATA_BYTES = 8 << 10;

  private static final int FRAME_BYTES = Header.BYTES + DATA_BYTES;
  private static final int CAPACITY = 128 << 10;

  // Guarded by this.
  private final ArrayDeque<FrameBuffer> overflow = new ArrayDeque<>(0);
  private final ArrayDeque<Runnable> errands = new ArrayDeque<>(0);

  /** Made for the first message. */
  private volatile @Nullable Ring ring;

  // Senders write this object's header, which holds the monitor, and the rank spins on the flags.
  @SuppressWarnings({"UnusedVariable", "MultiVariableDeclaration"})
  private long a0, a1, a2, a3, a4, a5, a6, a7;

  /** Keeps the other fields out of the gap after the header. */
  @SuppressWarnings("UnusedVariable")
  private int gap;

  /** Whether the rank has something to read that must not wait for its next call. */
  private volatile boolean urgent;

  /** Whether the rank wants every message delivered at once, since it has one to wait for. */
  private volatile boolean armed;

  void add(OutboundMessage message, boolean isUrgent) {
    synchronized (this) {
      Ring ring = this.ring != null ? this.ring : open();
      int done = addFrame(ring, message, Header.BYTES, 0);
      while (done < message.count) {
        done += addFrame(ring, message, 0, done);
      }
      ring.clearAhead();
      if (isUrgent) {
        urgent = true;
      }
    }
    // The rank arms and then looks for a frame, and the sender does the reverse. One sees the
    // other.
    VarHandle.fullFence();
  }

  /** Returns how many elements the frame holds that begins at this element of a message. */
  static int countAt(Header message, int index) {
    return Math.min(message.count - index, message.type.elements(DATA_BYTES));
  }

  private int addFrame(Ring ring, OutboundMessage message, int lead, int index) {
    int count = countAt(message, index);
    int bytes = lead + (int) message.type.bytes(count);
    int claimed = overflow.isEmpty() ? ring.claim(bytes) : Link.NO_ROOM;
    boolean fits = claimed != Link.NO_ROOM;
    FrameBuffer frames = fits ? ring.frames() : new FrameBuffer(ByteBuffer.allocate(bytes));
    int at = fits ? claimed : 0;
    if (lead > 0) {
      message.write(frames.bytes(), at, 0);
    }
    message.payload().writeTo(frames, at + lead, message.first() + index, count);
    if (fits) {
      ring.commit(bytes);
    } else {
      overflow.add(frames);
      urgent = true;
    }
    return count;
  }

  /** Threads look at the memory without a lock, so only the garbage collector may free it. */
  private Ring open() {
    int bytes = Ring.footprint(CAPACITY, FRAME_BYTES);
    ByteBuffer memory = ByteBuffer.allocateDirect(bytes + 2 * Ring.LINE).alignedSlice(Ring.LINE);
    Ring opened = new Ring(memory, CAPACITY, FRAME_BYTES);
    ring = opened;
    return opened;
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
    Ring ring = this.ring;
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
    Ring ring = this.ring;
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
