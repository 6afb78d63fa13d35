package io.muster.runtime.transport;

import io.muster.runtime.data.FrameBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The sending half of a channel: queues parcels by lane and cuts them into frames. */
final class Fragmenter {
  /** A frame's first byte is one of these, plus its lane. */
  static final int FIRST = 0x10;

  static final int MORE = 0x20;
  static final int ABORT = 0x30;
  static final int LANE_MASK = 0x0f;

  /** What leads a frame that is not a message's first. */
  static final int LEAD_BYTES = 8;

  static final int LANES = Lane.values().length;

  /** How much one call writes before the caller gets to read, too. */
  private static final int BURST_BYTES = 256 << 10;

  private final @Nullable Parcel[] heads = new Parcel[LANES];
  private final @Nullable Parcel[] tails = new Parcel[LANES];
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
    // Whole words, so that no fragment splits an element.
    this.frameBytes = frameLimit & -8;
  }

  /** Takes a link, unless it has one or is closed; tells which. */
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

  void send(Parcel parcel) {
    long payloadBytes = parcel.type.bytes(parcel.count);
    int lane = parcel.kind.lane().ordinal();
    parcel.sent = 0;
    parcel.started = false;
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
        && writeFrame(open, parcel, lane) > 0) {
      open.flush();
      parcel.onSent();
    } else {
      enqueue(parcel, lane);
    }
  }

  private void enqueue(Parcel parcel, int lane) {
    if (link == null && !dialled) {
      dialled = true;
      transport.dial(jvm);
    }
    transport.onBacklog();
    Parcel tail = tails[lane];
    if (tail == null) {
      heads[lane] = parcel;
    } else {
      tail.next = parcel;
    }
    tails[lane] = parcel;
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
      Parcel parcel = heads[turn];
      if (parcel != null) {
        int frame = writeFrame(link, parcel, turn);
        if (frame == 0) {
          break;
        }
        written += frame;
        if (parcel.sent == parcel.count) {
          finish(parcel, turn);
        }
      }
      turn = (turn + 1) % LANES;
    }
    writing = false;
    if (written > 0) {
      link.flush();
    }
    return written > 0;
  }

  private void finish(Parcel parcel, int lane) {
    heads[lane] = parcel.next;
    if (parcel.next == null) {
      tails[lane] = null;
    }
    parcel.next = null;
    queued--;
    if (!parcel.withdrawn) {
      parcel.onSent();
    }
  }

  /** Returns the size of the frame written, or 0 if there was no room. */
  private int writeFrame(Link link, Parcel parcel, int lane) {
    int lead = parcel.started ? LEAD_BYTES : Header.BYTES;
    int room = parcel.type.elements(frameBytes - lead);
    int count = parcel.withdrawn ? 0 : Math.min(parcel.count - parcel.sent, room);
    int bytes = lead + (int) parcel.type.bytes(count);
    int at = link.claim(bytes);
    if (at == Link.NO_ROOM) {
      return 0;
    }
    if (parcel.withdrawn) {
      parcel.kind = Kind.NOTHING;
      parcel.count = parcel.sent;
    }
    FrameBuffer out = link.outbound();
    if (parcel.started) {
      out.bytes().putLong(at, (parcel.withdrawn ? ABORT : MORE) | lane);
    } else {
      parcel.write(out.bytes(), at, FIRST | lane);
    }
    parcel.payload().writeTo(out, at + lead, parcel.first() + parcel.sent, count);
    link.commit(bytes);
    parcel.started = true;
    parcel.sent += count;
    return bytes;
  }
}
