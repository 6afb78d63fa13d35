package io.muster.actors.link;

import io.muster.runtime.link.StreamLink;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.function.Consumer;

/**
 * A link over Artery, Pekko's remoting. Artery drops messages when its queue overflows or a
 * connection resets. So this link keeps few {@link Segment segments} in flight at once, and after a
 * loss it sends again all that the peer has not acknowledged.
 */
final class ArteryLink extends StreamLink {
  private static final int WINDOW_BYTES = 2 << 20;
  private static final int INBOUND_BYTES = 384 << 10;

  /** Well under Artery's limit of 256 KiB a message. */
  private static final int SEGMENT_BYTES = 96 << 10;

  /** Well under Artery's queue of 3,072 messages, which gossip shares. */
  private static final int MAX_IN_FLIGHT = 128;

  private static final int FIRST_RESEND_TICKS = 3;
  private static final int MAX_RESEND_TICKS = 20;
  private static final byte[] NO_BYTES = new byte[0];

  private final int self;
  private final Consumer<Segment> carrier;
  private final ArrayDeque<Long> inFlight = new ArrayDeque<>();

  /**
   * Bytes that have arrived and that no poll has read. Whoever adds to this queue polls until the
   * queue is empty.
   */
  private final ArrayDeque<ByteBuffer> arrivals = new ArrayDeque<>();

  private long arrived;
  private long gapReported = -1;
  private int unacknowledged;
  private long acknowledgedAtTick;
  private int stalledTicks;
  private int resendTicks = FIRST_RESEND_TICKS;

  ArteryLink(int self, Consumer<Segment> carrier) {
    super(ByteBuffer.allocate(WINDOW_BYTES), ByteBuffer.allocate(INBOUND_BYTES));
    this.self = self;
    this.carrier = carrier;
  }

  void onSegment(Segment segment) {
    window.acknowledge(segment.arrived());
    if (segment.gap()) {
      resend();
    }
    long end = segment.position() + segment.bytes().length;
    if (segment.bytes().length == 0) {
      return;
    }
    if (segment.position() > arrived) {
      if (gapReported != arrived) {
        gapReported = arrived;
        send(NO_BYTES, true);
      }
      return;
    }
    if (end > arrived) {
      arrivals.add(ByteBuffer.wrap(segment.bytes()).position((int) (arrived - segment.position())));
      arrived = end;
    }
    if (++unacknowledged >= MAX_IN_FLIGHT / 4) {
      acknowledge();
    }
  }

  boolean hasArrivals() {
    return !arrivals.isEmpty();
  }

  boolean isAcknowledged() {
    return window.isAcknowledged();
  }

  void acknowledge() {
    if (unacknowledged > 0) {
      send(NO_BYTES, false);
    }
  }

  /**
   * Sends again if acknowledgements have stalled. A lost last segment leaves no gap for the peer to
   * report, so only this timer finds the loss.
   */
  void tick() {
    acknowledge();
    if (window.isAcknowledged() || window.acknowledged() != acknowledgedAtTick) {
      acknowledgedAtTick = window.acknowledged();
      stalledTicks = 0;
      resendTicks = FIRST_RESEND_TICKS;
    } else if (++stalledTicks >= resendTicks) {
      stalledTicks = 0;
      resendTicks = Math.min(2 * resendTicks, MAX_RESEND_TICKS);
      resend();
    }
  }

  private void resend() {
    window.rewind();
    inFlight.clear();
    push();
  }

  @Override
  protected void fill(ByteBuffer buffer) {
    for (ByteBuffer next; buffer.hasRemaining() && (next = arrivals.peek()) != null; ) {
      int bytes = Math.min(buffer.remaining(), next.remaining());
      buffer.put(next.slice(next.position(), bytes));
      if (!next.position(next.position() + bytes).hasRemaining()) {
        arrivals.remove();
      }
    }
  }

  @Override
  protected boolean push() {
    while (!inFlight.isEmpty() && inFlight.element() <= window.acknowledged()) {
      inFlight.remove();
    }
    boolean any = false;
    while (window.unwrittenBytes() > 0 && inFlight.size() < MAX_IN_FLIGHT) {
      // Artery serializes after tell returns, so it gets a copy.
      ByteBuffer unwritten = window.unwritten();
      byte[] bytes = new byte[Math.min(unwritten.remaining(), SEGMENT_BYTES)];
      unwritten.get(bytes);
      send(bytes, false);
      window.wrote(bytes.length);
      inFlight.add(window.written());
      any = true;
    }
    return any;
  }

  private void send(byte[] bytes, boolean gap) {
    unacknowledged = 0;
    carrier.accept(new Segment(self, window.written(), arrived, gap, bytes));
  }
}
