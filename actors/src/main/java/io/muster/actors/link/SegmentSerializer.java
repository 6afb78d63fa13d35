package io.muster.actors.link;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.pekko.serialization.JSerializer;

/** Serializes a {@link Segment} for Artery. The payload is encoded already, and is only copied. */
public final class SegmentSerializer extends JSerializer {
  private static final int IDENTIFIER = 0x6d757374;
  private static final int LEAD_BYTES = 21;

  @Override
  public int identifier() {
    return IDENTIFIER;
  }

  @Override
  public boolean includeManifest() {
    return false;
  }

  @Override
  public byte[] toBinary(Object message) {
    Segment segment = (Segment) message;
    return ByteBuffer.allocate(LEAD_BYTES + segment.bytes().length)
        .putInt(segment.from())
        .putLong(segment.position())
        .putLong(segment.arrived())
        .put((byte) (segment.gap() ? 1 : 0))
        .put(segment.bytes())
        .array();
  }

  @Override
  public Object fromBinaryJava(byte[] bytes, Class<?> manifest) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    return new Segment(
        in.getInt(),
        in.getLong(),
        in.getLong(),
        in.get() != 0,
        Arrays.copyOfRange(bytes, LEAD_BYTES, bytes.length));
  }
}
