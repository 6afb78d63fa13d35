package io.muster.runtime.codec;

import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.io.Output;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of one value, on their way to a stream or into an array. For an array, the contents of
 * large primitive arrays are left out until the size of the whole is known, so that each is copied
 * once.
 */
final class ValueOutput extends Output {
  static final int CHUNK_BYTES = 1 << 16;
  private static final int MIN_DEFERRED_BYTES = 1024;

  private record DeferredArray(Object array, int position, int bytes) {}

  private final List<DeferredArray> deferred = new ArrayList<>();
  private boolean deferring;

  /** What the stream threw, which is no fault of the value's. */
  @Nullable Exception failure;

  ValueOutput() {
    super(256, -1);
    deferring = true;
  }

  ValueOutput(OutputStream stream) {
    super(256, CHUNK_BYTES);
    outputStream = stream;
  }

  /** Returns whether the array's contents are taken care of. */
  boolean defer(Object array, long bytes) {
    return deferring
        && bytes >= MIN_DEFERRED_BYTES
        && deferred.add(new DeferredArray(array, position, Refusals.checkSize(bytes)));
  }

  void stopDeferring() {
    deferring = false;
  }

  @Override
  public byte[] toBytes() {
    if (deferred.isEmpty()) {
      return super.toBytes();
    }
    long size = position + deferred.stream().mapToLong(DeferredArray::bytes).sum();
    ByteBuffer whole = ByteBuffer.allocate(Refusals.checkSize(size));
    int done = 0;
    for (DeferredArray gap : deferred) {
      whole.put(buffer, done, gap.position() - done);
      ArraySerializer.put(gap.array(), 0, Array.getLength(gap.array()), whole.slice());
      whole.position(whole.position() + gap.bytes());
      done = gap.position();
    }
    return whole.put(buffer, done, position - done).array();
  }

  /**
   * Kryo's doubling overflows at 1 GiB, and then never ends. A stream's buffer grows to a whole
   * chunk before it is flushed, so that small values stay cheap.
   */
  @Override
  protected boolean require(int required) {
    if (capacity - position >= required
        || (outputStream != null && (long) position + required > CHUNK_BYTES)) {
      return super.require(required);
    }
    int needed = Refusals.checkSize((long) position + required);
    int limit = outputStream != null ? CHUNK_BYTES : Refusals.MAX_BYTES;
    capacity = (int) Math.max(needed, Math.min(2L * capacity, limit));
    buffer = Arrays.copyOf(buffer, capacity);
    return true;
  }

  /** Unlike Kryo's, this leaves the flushing of the stream to its owner. */
  @Override
  public void flush() {
    try {
      if (outputStream != null) {
        outputStream.write(buffer, 0, position);
        total += position;
        position = 0;
      }
    } catch (IOException | RuntimeException e) {
      failure = e;
      throw new KryoException(e);
    }
  }

  // Kryo would make every NaN the same one.

  @Override
  public void writeDouble(double value) {
    writeLong(Double.doubleToRawLongBits(value));
  }

  @Override
  public void writeFloat(float value) {
    writeInt(Float.floatToRawIntBits(value));
  }
}
