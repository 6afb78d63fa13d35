package io.muster.runtime.transport;

import io.muster.runtime.data.FrameBuffer;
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
  private final int frameLimit;
  private int queued;
  private int turn;
  private boolean writing;

  Fragmenter(int frameLimit) {
    // Whole words, so that no fragment splits an element.
    this.frameLimit = frameLimit & -8;
  }

  int queued() {
    return queued;
  }

  void send(@Nullable Link link, Parcel parcel) {
    parcel.sent = 0;
    parcel.started = false;
    int lane = parcel.kind.lane().ordinal();
    if (queued == 0 && !writing && link != null && fitsOneFrame(link, parcel)) {
      if (writeFrame(link, parcel, lane) > 0) {
        link.flush();
        parcel.onSent();
        return;
      }
    }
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
        int bytes = writeFrame(link, parcel, turn);
        if (bytes == 0) {
          break;
        }
        written += bytes;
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

  private boolean fitsOneFrame(Link link, Parcel parcel) {
    return Header.BYTES + parcel.type.bytes(parcel.count) <= frameBytes(link);
  }

  private int frameBytes(Link link) {
    return Math.min(frameLimit, link.maxFrameBytes());
  }

  /** Returns the size of the frame written, or 0 if there was no room. */
  private int writeFrame(Link link, Parcel parcel, int lane) {
    int lead = parcel.started ? LEAD_BYTES : Header.BYTES;
    int room = parcel.type.elements(frameBytes(link) - lead);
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
