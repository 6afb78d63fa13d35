package io.muster.runtime.signal;

import io.muster.runtime.data.Span;
import io.muster.runtime.transport.Header;
import io.muster.runtime.transport.Kind;
import io.muster.runtime.transport.MessageCounts;
import io.muster.runtime.transport.Parcel;
import io.muster.runtime.transport.Sink;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;

/** Encodes signals. They hold users' objects only as bytes, so no user code runs here. */
public final class SignalCodec {
  private static final RecordCodec RECORDS = new RecordCodec(true);

  private final List<Class<?>> roots;

  /** {@code roots} are sealed interfaces or records, in the same order on every JVM. */
  public SignalCodec(List<Class<?>> roots) {
    this.roots = roots;
  }

  public Parcel parcelOf(Signal signal) {
    Span bytes = Span.ofObject(encode(signal));
    Parcel parcel = new Parcel();
    parcel.kind = signal.isBulky() ? Kind.BULKY_SIGNAL : Kind.SIGNAL;
    parcel.code = signal.isActivity() ? 0 : MessageCounts.UNCOUNTED;
    parcel.carry(bytes, 0, bytes.length());
    return parcel;
  }

  /** Returns what takes in the signal that begins with this header. */
  public Sink sinkOf(Header header, Consumer<Signal> receiver) {
    return new SignalSink(header, bytes -> receiver.accept(decode(bytes, Signal.class)));
  }

  public byte[] encode(Object signal) {
    int root = 0;
    while (!roots.get(root).isInstance(signal)) {
      root++;
    }
    return RECORDS.encode(root, roots.get(root), signal);
  }

  public <T> T decode(byte[] bytes, Class<T> type) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    return type.cast(RECORDS.decode(in, roots.get(in.getInt())));
  }
}
