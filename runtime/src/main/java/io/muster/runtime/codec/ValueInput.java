package io.muster.runtime.codec;

import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.io.Input;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** Reads what a {@link ValueOutput} wrote, and limits what its declared lengths may allocate. */
final class ValueInput extends Input {
  /** The version of the format that the bytes are in. */
  int format = ObjectCodec.FORMAT;

  private final long length;
  private long fetched;

  /** One budget for the whole value, since nested lengths could each claim all the bytes left. */
  private long slotsClaimed;

  /** What the stream or the {@link Handles} threw, which is no fault of the bytes. */
  @Nullable Exception failure;

  ValueInput(byte[] bytes) {
    super(bytes);
    length = bytes.length;
  }

  ValueInput(InputStream stream, long length) {
    super(stream, ValueOutput.CHUNK_BYTES);
    this.length = length;
  }

  /** Reads a count of things that take at least so many bytes each. */
  static int readLength(Input in, int bytesEach) {
    return in.validateArrayLength(in.readVarInt(true), bytesEach);
  }

  /** Pays for an array of references before it is made. */
  void claim(long slots) {
    slotsClaimed += slots;
    if (slots < 0 || slotsClaimed / 2 - 32 > length) {
      throw tooLong();
    }
  }

  @Override
  public int validateArrayLength(int count, int bytesEach) {
    if (count < 0 || (long) count * bytesEach > length - total()) {
      throw tooLong();
    }
    return count;
  }

  /** A collection that begins small grows only with the elements that are really there. */
  @Override
  public int clampSize(int count) {
    return Math.min(count, 256);
  }

  /** Kryo moves the unread bytes before it finds that there are too few, and they are not ours. */
  @Override
  protected int require(int required) {
    if (inputStream == null && limit - position < required) {
      throw new IllegalArgumentException("the bytes end too soon");
    }
    return super.require(required);
  }

  @Override
  protected int fill(byte[] into, int offset, int room) {
    if (inputStream == null) {
      return -1;
    }
    try {
      int wanted = (int) Math.min(room, length - fetched);
      int count = inputStream.readNBytes(into, offset, wanted);
      fetched += count;
      return count == 0 && room > 0 ? -1 : count;
    } catch (IOException | RuntimeException e) {
      failure = e;
      throw new KryoException(e);
    }
  }

  private static IllegalArgumentException tooLong() {
    return new IllegalArgumentException("a length is more than the bytes can hold");
  }
}
