package io.muster.runtime.link;

import io.muster.runtime.data.FrameBuffer;

/**
 * Carries frames to and from one JVM, in order and exactly once. Its free room is the sender's
 * credit, in bytes: the other end always drains it, and the room then comes back. Frames start at
 * multiples of 8. No call blocks, and all are made under the runtime's lock.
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

  /** Adds the frame just claimed and written. It may not leave before {@link #flush}. */
  void commit(int bytes);

  void flush();

  /** Reads a bounded number of frames and pushes on what is flushed; tells whether any moved. */
  boolean poll(Reader reader);
}
