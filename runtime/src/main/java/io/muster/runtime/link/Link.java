package io.muster.runtime.link;

import io.muster.runtime.data.FrameBuffer;

/**
 * Carries frames to and from one JVM, in order and exactly once. A sender {@linkplain #claim
 * claims} room, writes a frame there, {@linkplain #commit commits} it, and {@linkplain #flush
 * flushes}. The other end always drains the link, so the room always comes back.
 *
 * <p>Frames start at multiples of 8. No method blocks, and all are called under the JVM's lock.
 */
public interface Link {
  /** What {@link #claim} returns while the link is full. */
  int NO_ROOM = -1;

  /** Takes frames off a link. */
  interface Reader {
    /** The bytes are valid only during the call, which may write to the same link. */
    void onFrame(FrameBuffer frame, int at, int bytes);
  }

  int maxFrameBytes();

  FrameBuffer outbound();

  /** Returns where in {@link #outbound} to write a frame of this size, or {@link #NO_ROOM}. */
  int claim(int bytes);

  /**
   * Adds the frame that was just claimed and written. The link may hold it until {@link #flush}.
   */
  void commit(int bytes);

  void flush();

  /**
   * Reads a bounded number of frames, and sends more of what has been flushed. Tells whether
   * anything moved.
   */
  boolean poll(Reader reader);
}
