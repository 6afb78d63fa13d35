package io.muster.runtime.transport;

import io.muster.runtime.data.FrameBuffer;
import io.muster.runtime.link.Link;
import io.muster.runtime.link.Ring;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * The messages that the ranks of a JVM have sent to one of those ranks. Any thread may add to the
 * queue, and senders take turns on this object's monitor. Only the holder of the receiving rank's
 * lock reads the queue, and needs no monitor to read the ring.
 *
 * <p>A message is its header and its data, in consecutive frames of a {@link Ring}. If the ring is
 * full, a frame waits on the heap, and so do all later frames until the reader has caught up. So
 * adding never fails or waits. The senders' eager credit bounds the heap that this takes.
 *
 * <p>The queue also holds <em>errands</em>, which are actions to run under the receiving rank's
 * lock.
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

  // Padding. Senders write the monitor in this object's header, while the rank spins on the flags
  // below, so the two must lie on different cache lines.
  @SuppressWarnings({"UnusedVariable", "MultiVariableDeclaration"})
  private long a0, a1, a2, a3, a4, a5, a6, a7;

  /**
   * Fills the gap after the object's header, where the JVM would otherwise put one of the flags.
   */
  @SuppressWarnings("UnusedVariable")
  private int gap;

  /** Whether the rank has something to read that must not wait for its next call. */
  private volatile boolean urgent;

  /**
   * Whether every message must be delivered at once, because the rank has an operation pending and
   * no thread that polls.
   */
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
    // The rank sets armed and then looks for a frame. The sender adds a frame and then reads armed.
    // With this fence, at least one of them sees the other's write.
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

  /**
   * Makes the ring. Threads look at its memory without a lock, so only the garbage collector may
   * free that memory.
   */
  private Ring open() {
    int bytes = Ring.footprint(CAPACITY, FRAME_BYTES);
    ByteBuffer memory = ByteBuffer.allocateDirect(bytes + 2 * Ring.LINE).alignedSlice(Ring.LINE);
    Ring opened = new Ring(memory, CAPACITY, FRAME_BYTES);
    ring = opened;
    return opened;
  }

  /** Queues an action to run under the rank's lock. Errands are not ordered with the messages. */
  synchronized void addErrand(Runnable errand) {
    errands.add(errand);
    urgent = true;
  }

  /**
   * Tells whether there is anything to read. Without the rank's lock, the answer is only a hint.
   */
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
    // Senders read this cache line, so it is written only when the flag changes.
    if (armed != wanted) {
      armed = wanted;
    }
  }

  /** Is offered one frame, and returns false to leave that frame in the queue. */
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
        // A frame in the ring is older than any on the heap, so the caller must read the ring
        // first.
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
