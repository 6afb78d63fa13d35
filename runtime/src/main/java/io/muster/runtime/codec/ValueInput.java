package io.muster.runtime.codec;

import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.io.Input;
import io.muster.runtime.data.PieceReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads what a {@link ValueOutput} wrote, and limits what its declared lengths may allocate. */
final class ValueInput extends Input {
  static final int FRAME_LENGTH_BYTES = 5;

  private static final int MAX_VARINT_BYTES = 5;
  private static final int MIN_BUFFER_BYTES = 256;

  /** The version of the format that the bytes are in. */
  int format = ObjectCodec.FORMAT;

  private final long length;
  private long fetched;

  /** The input of the whole value, if this one reads a part of it again. */
  private ValueInput whole = this;

  /** One budget for the whole value, since nested lengths could each claim all the bytes left. */
  private long slotsClaimed;

  /** What the stream or the {@link Handles} threw, which is no fault of the bytes. */
  @Nullable Exception failure;

  ValueInput(byte[] bytes) {
    super(bytes);
    length = bytes.length;
  }

  ValueInput(InputStream stream, long length) {
    super(
        stream,
        stream instanceof PieceReader pieces
            ? Math.max(MIN_BUFFER_BYTES, Math.min(pieces.longestRead(), ValueOutput.CHUNK_BYTES))
            : ValueOutput.CHUNK_BYTES);
    this.length = length;
  }

  private ValueInput(ValueInput whole, byte[] bytes, int from, int count, long offset) {
    super(bytes, from, count);
    this.whole = whole;
    total = offset - from;
    length = offset + count;
  }

  static long readFrameLength(Input in) {
    return Integer.toUnsignedLong(in.readInt()) | (long) in.readByteUnsigned() << 32;
  }

  /** Skips bytes of a part of this value, and returns them unless no array can hold them. */
  @Nullable ValueInput keep(Input in, long count) {
    if (count > Refusals.MAX_BYTES) {
      in.skip(count);
      return null;
    }
    int bytes = in.validateArrayLength((int) count);
    long offset = in.total();
    if (in instanceof ValueInput own && own.inputStream == null) {
      own.position += bytes;
      return new ValueInput(whole, own.buffer, own.position - bytes, bytes, offset);
    }
    return new ValueInput(whole, in.readBytes(bytes), 0, bytes, offset);
  }

  /** Returns a new input for what {@link #keep} returned, from an offset in the whole value. */
  ValueInput from(long offset) {
    int skipped = (int) Objects.checkIndex(offset - total(), (long) limit - position);
    return new ValueInput(whole, buffer, position + skipped, limit - position - skipped, offset);
  }

  /**
   * Returns the primitive array whose contents come next, without passing them through the buffer.
   * Returns null, and reads nothing, if the stream cannot do that.
   */
  @Nullable Object readWhole(Class<?> arrayType, int elements, long bytes) {
    if (!(inputStream instanceof PieceReader pieces)) {
      return null;
    }
    Object array = pieces.readArray((int) total(), arrayType, elements);
    fetched = total() + bytes;
    total = fetched;
    position = 0;
    limit = 0;
    return array;
  }

  /** Reads a count of things that take at least so many bytes each. */
  static int readLength(Input in, int bytesEach) {
    return in.validateArrayLength(in.readVarInt(true), bytesEach);
  }

  /**
   * Counts an array of references against the value's budget, and throws if the bytes are too few
   * to fill it.
   */
  void claim(long slots) {
    whole.slotsClaimed += slots;
    if (slots < 0 || whole.slotsClaimed / 2 - 32 > whole.length) {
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

  /** Kryo would read long text, such as the names of classes and lambdas, a character at a time. */
  @Override
  public String readString() {
    int start = position;
    if (limit - start > MAX_VARINT_BYTES && readVarIntFlag()) {
      int count = readVarIntFlag(true) - 1;
      if (count > 0 && count <= limit - position) {
        String text = new String(buffer, position, count, StandardCharsets.US_ASCII);
        // A byte that is not ASCII decodes to U+FFFD.
        if (text.indexOf('\uFFFD') < 0) {
          position += count;
          return text;
        }
      }
      position = start;
    }
    return super.readString();
  }

  /** A collection that begins small grows only with the elements that are really there. */
  @Override
  public int clampSize(int count) {
    return Math.min(count, 256);
  }

  /**
   * Throws early if the bytes are too few. Kryo would first move the unread bytes within the array,
   * which belongs to the caller.
   */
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
      int count =
          inputStream instanceof PieceReader pieces
              ? Math.max(0, pieces.read(into, offset, wanted))
              : inputStream.readNBytes(into, offset, wanted);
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
