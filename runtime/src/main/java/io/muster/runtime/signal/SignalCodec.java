package io.muster.runtime.signal;

import java.nio.ByteBuffer;
import java.util.List;

/** Encodes signals. They hold users' objects only as bytes, so no user code runs here. */
public final class SignalCodec {
  private static final RecordCodec RECORDS = new RecordCodec(true);

  private final List<Class<?>> roots;

  /** {@code roots} are sealed interfaces or records, in the same order on every JVM. */
  public SignalCodec(List<Class<?>> roots) {
    this.roots = roots;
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
