package io.muster.runtime.control;

import io.muster.runtime.data.FrameBuffer;
import io.muster.runtime.data.Span;
import io.muster.runtime.transport.Header;
import io.muster.runtime.transport.Sink;
import java.util.function.Consumer;

/** Gathers a control message's fragments, and hands on its bytes. */
final class ControlSink implements Sink {
  private final Span bytes;
  private final Consumer<byte[]> receiver;

  ControlSink(Header header, Consumer<byte[]> receiver) {
    this.bytes = Span.allocate(header.type, header.count);
    this.receiver = receiver;
  }

  @Override
  public void accept(FrameBuffer frame, int at, int index, int count) {
    bytes.readFrom(frame, at, index, count);
  }

  @Override
  public void complete() {
    receiver.accept((byte[]) bytes.array());
  }
}
