package io.muster.runtime.link;

import io.muster.runtime.data.FrameBuffer;
import java.nio.ByteBuffer;

/**
 * A link over a carrier of bytes, such as a socket, that can be reset or can lose bytes. This class
 * makes the frames, acknowledges the peer's frames, and keeps its own in a {@link SendWindow}. A
 * subclass only moves bytes.
 */
public abstract class StreamLink implements Link {
  private static final int MAX_SLOT = SendWindow.slot(SendWindow.MAX_FRAME_BYTES);

  protected final SendWindow window;
  private final FrameBuffer inbound;
  private final ByteBuffer filling;
  private final int acknowledgeEveryBytes;
  private long inboundStart;
  private int parsed;
  private long reported;

  /** Both ends use the same sizes; each buffer holds at least three of the largest frames. */
  protected StreamLink(ByteBuffer outbound, ByteBuffer inbound) {
    this.window = new SendWindow(outbound);
    this.inbound = new FrameBuffer(inbound);
    this.filling = inbound.duplicate().clear();
    this.acknowledgeEveryBytes = outbound.capacity() / 4;
  }

  /** Appends to {@code buffer} what has arrived, without blocking. */
  protected abstract void fill(ByteBuffer buffer);

  /**
   * Gives the carrier as much of {@link SendWindow#unwritten} as it takes, and tells whether it
   * took any.
   */
  protected abstract boolean push();

  /**
   * Returns how many bytes of the peer's stream have arrived. After a reset, the peer resumes
   * there.
   */
  public final long received() {
    return inboundStart + filling.position();
  }

  @Override
  public final int maxFrameBytes() {
    return SendWindow.MAX_FRAME_BYTES;
  }

  @Override
  public final FrameBuffer outbound() {
    return window.frames();
  }

  @Override
  public final int claim(int bytes) {
    return window.claim(bytes);
  }

  @Override
  public final void commit(int bytes) {
    reported = received();
    window.commit(bytes, reported);
  }

  @Override
  public final void flush() {
    push();
  }

  /**
   * Reads every whole frame that has arrived, since a frame left in the buffer would wake no
   * sleeping thread.
   */
  @Override
  public final boolean poll(Reader reader) {
    int before = filling.position();
    fill(filling);
    boolean moved = filling.position() > before;
    if (moved) {
      readFrames(reader);
    }
    if (received() - reported >= acknowledgeEveryBytes && window.claim(0) != NO_ROOM) {
      commit(0);
    }
    return (window.unwrittenBytes() > 0 && push()) || moved;
  }

  private void readFrames(Reader reader) {
    ByteBuffer memory = inbound.bytes();
    while (filling.position() - parsed >= SendWindow.LEAD_BYTES) {
      int bytes = memory.getInt(parsed);
      if (bytes < 0 || bytes > SendWindow.MAX_FRAME_BYTES) {
        throw new IllegalStateException("a frame in a stream declares " + bytes + " bytes");
      }
      // Take the acknowledgement before the frame is whole, since the rest of the frame may be
      // waiting for the room that the acknowledgement frees.
      window.acknowledgeLow(memory.getInt(parsed + 4));
      if (filling.position() - parsed < SendWindow.slot(bytes)) {
        break;
      }
      if (bytes > 0) {
        reader.onFrame(inbound, parsed + SendWindow.LEAD_BYTES, bytes);
      }
      parsed += SendWindow.slot(bytes);
    }
    int rest = filling.position() - parsed;
    if (rest == 0 || filling.capacity() - parsed < 2 * MAX_SLOT) {
      memory.put(0, memory, parsed, rest);
      inboundStart += parsed;
      parsed = 0;
      filling.position(rest);
    }
  }
}
