package io.muster.runtime.control;

import io.muster.runtime.data.Pieces;
import io.muster.runtime.data.Span;
import io.muster.runtime.transport.Header;
import io.muster.runtime.transport.Kind;
import io.muster.runtime.transport.MessageCounts;
import io.muster.runtime.transport.OutboundMessage;
import io.muster.runtime.transport.Sink;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Encodes control messages. They hold users' objects only as bytes, so no user code runs here. */
public final class ControlCodec {
  private static final RecordCodec RECORDS = new RecordCodec(true);

  private final List<Class<?>> roots;

  /** {@code roots} are sealed interfaces or records, in the same order on every JVM. */
  public ControlCodec(List<Class<?>> roots) {
    this.roots = roots;
  }

  public OutboundMessage toOutbound(ControlMessage message) {
    return fill(new OutboundMessage(), message);
  }

  /** {@code onSent} runs under the lock once the link has all of the message. */
  public OutboundMessage toOutbound(ControlMessage message, Runnable onSent) {
    OutboundMessage outbound =
        new OutboundMessage() {
          @Override
          protected void onSent() {
            onSent.run();
          }
        };
    return fill(outbound, message);
  }

  /**
   * The payload is the record, whose length is the header's argument, and then its large values.
   */
  private OutboundMessage fill(OutboundMessage outbound, ControlMessage message) {
    List<Pieces> parts = new ArrayList<>(0);
    int root = rootOf(message);
    byte[] head = RECORDS.encode(root, roots.get(root), message, parts);
    Span payload = Span.ofObject(head);
    if (!parts.isEmpty()) {
      parts.add(0, Pieces.of(head));
      payload = Span.ofObject(Pieces.concat(parts));
    }
    outbound.kind = message.isBulky() ? Kind.BULKY_CONTROL : Kind.CONTROL;
    outbound.code = message.isActivity() ? 0 : MessageCounts.UNCOUNTED;
    outbound.argument = head.length;
    outbound.carry(payload, 0, payload.length());
    return outbound;
  }

  /**
   * Returns the sink that reads and decodes the control message that begins with this header.
   *
   * @param holder names the receiver in the error, if a value does not fit its heap
   */
  public Sink sinkOf(Header header, Supplier<String> holder, Consumer<ControlMessage> receiver) {
    return new ControlSink(this, header.argument, holder, receiver);
  }

  public byte[] encode(Object message) {
    int root = rootOf(message);
    return RECORDS.encode(root, roots.get(root), message);
  }

  private int rootOf(Object message) {
    int root = 0;
    while (!roots.get(root).isInstance(message)) {
      root++;
    }
    return root;
  }

  public <T> T decode(byte[] bytes, Class<T> type) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    return type.cast(RECORDS.decode(in, roots.get(in.getInt())));
  }

  ControlMessage decodeHead(byte[] head, RecordCodec.ValuesApart apart) {
    ByteBuffer in = ByteBuffer.wrap(head);
    return (ControlMessage) RECORDS.decode(in, roots.get(in.getInt()), apart);
  }
}
