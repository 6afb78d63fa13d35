package io.muster.runtime.transport;

import io.muster.runtime.data.FrameBuffer;
import io.muster.runtime.link.Link;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The sending half of a channel. It queues messages by {@link Lane}, and cuts them into frames as
 * the link has room. A message that fits one frame skips the queue if nothing else is waiting. The
 * sender writes what it can at once, and polling threads write the rest. Guarded by the JVM's lock.
 */
final class Fragmenter {
  /**
   * A frame's first byte is {@code FIRST}, {@code MORE} or {@code ABORT}, plus the number of its
   * lane.
   */
  static final int FIRST = 0x10;

  static final int MORE = 0x20;
  static final int ABORT = 0x30;
  static final int LANE_MASK = 0x0f;

  /** The bytes before the payload, in every frame of a message but the first. */
  static final int LEAD_BYTES = 8;

  static final int LANES = Lane.values().length;

  /**
   * How many bytes one call of {@link #write} writes, so that the caller gets to read in between.
   */
  private static final int BURST_BYTES = 256 << 10;

  private final @Nullable OutboundMessage[] heads = new OutboundMessage[LANES];
  private final @Nullable OutboundMessage[] tails = new OutboundMessage[LANES];
  private final int jvm;
  private final Transport transport;
  private @Nullable Link link;
  private int frameBytes;
  private boolean dialled;
  private boolean closed;
  private int queued;
  private int turn;
  private boolean writing;

  long messagesSent;
  long bytesSent;

  Fragmenter(int jvm, Transport transport, int frameLimit) {
    this.jvm = jvm;
    this.transport = transport;
    // A multiple of 8, so that no fragment splits an element.
    this.frameBytes = frameLimit & -8;
  }

  /** Starts to use a link. Returns false if this fragmenter has a link already, or is closed. */
  boolean attach(Link opened) {
    if (closed || link != null) {
      return false;
    }
    link = opened;
    frameBytes = Math.min(frameBytes, opened.maxFrameBytes());
    return true;
  }

  @Nullable Link link() {
    return link;
  }

  /** Drops the link, what is queued, and whatever is sent later. */
  void close() {
    closed = true;
    link = null;
    queued = 0;
    Arrays.fill(heads, null);
    Arrays.fill(tails, null);
  }

  int queued() {
    return queued;
  }

  void send(OutboundMessage message) {
    long payloadBytes = message.type.bytes(message.count);
    int lane = message.kind.lane().ordinal();
    message.sent = 0;
    message.started = false;
    if (closed) {
      return;
    }
    messagesSent++;
    bytesSent += payloadBytes;
    Link open = link;
    if (queued == 0
        && !writing
        && open != null
        && Header.BYTES + payloadBytes <= frameBytes
        && writeFrame(open, message, lane) > 0) {
      open.flush();
      if (!message.withdrawn) {
        message.onSent();
      }
    } else {
      enqueue(message, lane);
    }
  }

  private void enqueue(OutboundMessage message, int lane) {
    if (link == null && !dialled) {
      dialled = true;
      transport.dial(jvm);
    }
    transport.onBacklog();
    OutboundMessage tail = tails[lane];
    if (tail == null) {
      heads[lane] = message;
    } else {
      tail.next = message;
    }
    tails[lane] = message;
    queued++;
    if (link != null) {
      write(link);
    }
  }

  /** Writes queued frames while there is room; tells whether it wrote any. */
  boolean write(Link link) {
    if (queued == 0 || writing) {
      return false;
    }
    writing = true;
    int written = 0;
    while (queued > 0 && written < BURST_BYTES) {
      OutboundMessage message = heads[turn];
      if (message != null) {
        int frame = writeQueued(link, message, turn);
        if (frame == 0) {
          break;
        }
        written += frame;
      }
      turn = (turn + 1) % LANES;
    }
    writing = false;
    if (written > 0) {
      link.flush();
    }
    return written > 0;
  }

  private int writeQueued(Link link, OutboundMessage message, int lane) {
    Guard owner = message.owner;
    if (owner != null) {
      owner.lock();
    }
    try {
      int frame = writeFrame(link, message, lane);
      if (frame > 0 && message.sent == message.count) {
        finish(message, lane);
      }
      return frame;
    } finally {
      if (owner != null) {
        owner.unlock();
      }
    }
  }

  private void finish(OutboundMessage message, int lane) {
    heads[lane] = message.next;
    if (message.next == null) {
      tails[lane] = null;
    }
    message.next = null;
    queued--;
    if (!message.withdrawn) {
      message.onSent();
    }
  }

  /** Returns the size of the frame written, or 0 if there was no room. */
  private int writeFrame(Link link, OutboundMessage message, int lane) {
    int lead = message.started ? LEAD_BYTES : Header.BYTES;
    int room = message.type.elements(frameBytes - lead);
    int count = message.withdrawn ? 0 : Math.min(message.count - message.sent, room);
    int bytes = lead + (int) message.type.bytes(count);
    int at = link.claim(bytes);
    if (at == Link.NO_ROOM) {
      return 0;
    }
    if (message.withdrawn) {
      message.kind = Kind.NOTHING;
      message.count = message.sent;
    }
    FrameBuffer out = link.outbound();
    if (message.started) {
      out.bytes().putLong(at, (message.withdrawn ? ABORT : MORE) | lane);
    } else {
      message.write(out.bytes(), at, FIRST | lane);
    }
    message.payload().writeTo(out, at + lead, message.first() + message.sent, count);
    link.commit(bytes);
    message.started = true;
    message.sent += count;
    return bytes;
  }
}
