package io.muster.runtime.signal;

import io.muster.runtime.data.FrameBuffer;
import io.muster.runtime.data.Span;
import io.muster.runtime.transport.Header;
import io.muster.runtime.transport.Sink;
import java.util.function.Consumer;

/** Gathers a signal's fragments, and hands on its bytes. */
final class SignalSink implements Sink {
  private final Span bytes;
  private final Consumer<byte[]> receiver;

  SignalSink(Header header, Consumer<byte[]> receiver) {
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
