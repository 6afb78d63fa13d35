package io.muster.runtime.link;

import io.muster.runtime.data.FrameBuffer;
import java.nio.ByteBuffer;

/** The link from a JVM to itself: one ring, small enough to stay in the core's cache. */
public final class LocalLink implements Link {
  private static final int CAPACITY = 128 << 10;
  private static final int FRAME_BYTES = 32 << 10;

  private final ByteBuffer memory =
      ByteBuffer.allocateDirect(Ring.footprint(CAPACITY, FRAME_BYTES));
  private final Ring ring = new Ring(memory, CAPACITY, FRAME_BYTES);

  /** Returns the memory, for its owner to free. */
  public ByteBuffer memory() {
    return memory;
  }

  @Override
  public int maxFrameBytes() {
    return FRAME_BYTES;
  }

  @Override
  public FrameBuffer outbound() {
    return ring.frames();
  }

  @Override
  public int claim(int bytes) {
    return ring.claim(bytes);
  }

  @Override
  public void commit(int bytes) {
    ring.commit(bytes);
  }

  @Override
  public void flush() {}

  @Override
  public boolean poll(Reader reader) {
    return ring.read(reader);
  }
}
