package io.muster.testkit;

import io.muster.runtime.data.FrameBuffer;
import io.muster.runtime.link.Link;
import java.nio.ByteBuffer;

/** One node's end of two {@link FrameQueue}s. */
final class MemoryLink implements Link {
  private static final int FRAME_BYTES = 64 << 10;

  final FrameQueue in;
  final FrameQueue out;
  private FrameBuffer claimed = new FrameBuffer(ByteBuffer.allocate(0));

  MemoryLink(FrameQueue in, FrameQueue out) {
    this.in = in;
    this.out = out;
  }

  @Override
  public int maxFrameBytes() {
    return FRAME_BYTES;
  }

  @Override
  public FrameBuffer outbound() {
    return claimed;
  }

  @Override
  public int claim(int bytes) {
    if (!out.hasRoom(bytes)) {
      return NO_ROOM;
    }
    claimed = new FrameBuffer(ByteBuffer.allocate((bytes + 7) & -8));
    return 0;
  }

  @Override
  public void commit(int bytes) {
    out.add(claimed, bytes);
  }

  @Override
  public void flush() {}

  @Override
  public boolean poll(Reader reader) {
    FrameQueue.Frame frame = in.poll();
    if (frame != null) {
      reader.onFrame(frame.buffer(), 0, frame.bytes());
    }
    return frame != null;
  }
}
