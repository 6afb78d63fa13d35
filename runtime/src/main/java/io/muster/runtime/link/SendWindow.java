package io.muster.runtime.link;

import io.muster.runtime.data.FrameBuffer;
import java.nio.ByteBuffer;

/**
 * The outgoing half of a link whose carrier, such as a socket, can lose bytes. Frames are numbered
 * by their position in one endless byte stream, and stay here until the peer has acknowledged them.
 * So after a reset, the stream goes on from wherever the peer got to. The carrier writes straight
 * from the buffer that keeps the frames, so keeping them costs no copy.
 *
 * <p>A frame starts with its length and an acknowledgement: the low 32 bits of how much this end
 * has received. It is padded to a multiple of 8 bytes. A frame of length 0 only acknowledges.
 */
public final class SendWindow {
  public static final int MAX_FRAME_BYTES = 64 << 10;
  static final int LEAD_BYTES = 8;

  /** Only acknowledgements may use this room, so two full windows cannot block each other. */
  private static final int RESERVE_BYTES = 1 << 10;

  private final FrameBuffer frames;
  private final ByteBuffer view;
  private final int capacity;
  private long lapStart;
  private long previousLapStart;
  private long acknowledged;
  private long written;
  private long tail;

  public SendWindow(ByteBuffer memory) {
    this.frames = new FrameBuffer(memory);
    this.view = memory.duplicate();
    this.capacity = memory.capacity();
  }

  static int slot(int bytes) {
    return LEAD_BYTES + ((bytes + 7) & -8);
  }

  public FrameBuffer frames() {
    return frames;
  }

  public int claim(int bytes) {
    int needed = slot(bytes) + (bytes == 0 ? 0 : RESERVE_BYTES);
    int at = (int) (tail - lapStart);
    if (acknowledged < lapStart) {
      return at + needed <= acknowledged - previousLapStart ? at + LEAD_BYTES : Link.NO_ROOM;
    }
    // When all is acknowledged, go back to the buffer's start, so light traffic stays in the cache.
    if (at + needed <= capacity && (acknowledged < tail || at == 0)) {
      return at + LEAD_BYTES;
    }
    if (acknowledged < tail && needed > acknowledged - lapStart) {
      return Link.NO_ROOM;
    }
    previousLapStart = lapStart;
    lapStart = tail;
    return LEAD_BYTES;
  }

  public void commit(int bytes, long received) {
    int at = (int) (tail - lapStart);
    frames.bytes().putInt(at, bytes).putInt(at + 4, (int) received);
    tail += slot(bytes);
  }

  /** Returns the position of the next byte that {@link #unwritten} gives. */
  public long written() {
    return written;
  }

  public long unwrittenBytes() {
    return tail - written;
  }

  public boolean isAcknowledged() {
    return acknowledged == tail;
  }

  public long acknowledged() {
    return acknowledged;
  }

  /** Returns some of the bytes that the carrier has not taken. Valid until the next call. */
  public ByteBuffer unwritten() {
    boolean behind = written < lapStart;
    long start = behind ? previousLapStart : lapStart;
    long end = behind ? lapStart : tail;
    return view.limit((int) (end - start)).position((int) (written - start));
  }

  public void wrote(int bytes) {
    written += bytes;
  }

  public void acknowledge(long position) {
    if (position > tail) {
      throw new IllegalStateException("the peer acknowledged bytes that were never sent");
    }
    acknowledged = Math.max(acknowledged, position);
    written = Math.max(written, acknowledged);
  }

  void acknowledgeLow(int lowHalf) {
    acknowledge(acknowledged + (lowHalf - (int) acknowledged));
  }

  /** Goes back to send again all that is not acknowledged. */
  public void rewind() {
    written = acknowledged;
  }
}
