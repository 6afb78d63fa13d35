package io.muster.runtime.control;

import io.muster.runtime.data.Span;
import io.muster.runtime.transport.Header;
import io.muster.runtime.transport.Kind;
import io.muster.runtime.transport.MessageCounts;
import io.muster.runtime.transport.OutboundMessage;
import io.muster.runtime.transport.Sink;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;

/** Encodes control messages. They hold users' objects only as bytes, so no user code runs here. */
public final class ControlCodec {
  private static final RecordCodec RECORDS = new RecordCodec(true);

  private final List<Class<?>> roots;

  /** {@code roots} are sealed interfaces or records, in the same order on every JVM. */
  public ControlCodec(List<Class<?>> roots) {
    this.roots = roots;
  }

  public OutboundMessage toOutbound(ControlMessage message) {
    Span bytes = Span.ofObject(encode(message));
    OutboundMessage outbound = new OutboundMessage();
    outbound.kind = message.isBulky() ? Kind.BULKY_CONTROL : Kind.CONTROL;
    outbound.code = message.isActivity() ? 0 : MessageCounts.UNCOUNTED;
    outbound.carry(bytes, 0, bytes.length());
    return outbound;
  }

  /** Returns what takes in the control message that begins with this header. */
  public Sink sinkOf(Header header, Consumer<ControlMessage> receiver) {
    return new ControlSink(header, bytes -> receiver.accept(decode(bytes, ControlMessage.class)));
  }

  public byte[] encode(Object message) {
    int root = 0;
    while (!roots.get(root).isInstance(message)) {
      root++;
    }
    return RECORDS.encode(root, roots.get(root), message);
  }

  public <T> T decode(byte[] bytes, Class<T> type) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    return type.cast(RECORDS.decode(in, roots.get(in.getInt())));
  }
}
