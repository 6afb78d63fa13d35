package io.muster.runtime.transport;

import io.muster.runtime.data.FrameBuffer;

/** Takes one message's payload, fragment by fragment, straight from the link's buffer. */
public interface Sink {
  /** Drops the payload. */
  Sink DISCARD = (frame, at, index, count) -> {};

  /** Takes {@code count} elements, which belong at {@code index} of the payload. */
  void accept(FrameBuffer frame, int at, int index, int count);

  /** The payload will come by this copy, not in fragments. */
  default void expect(LocalCopy copy) {}

  default void complete() {}

  /** The rest will not come: the sender died or withdrew the message. */
  default void abort() {}
}
