package io.muster.runtime.codec;

import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.io.Output;
import io.muster.runtime.data.PieceWriter;
import io.muster.runtime.data.Pieces;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of one value, on their way to a stream or into an array. For an array, the contents of
 * large primitive arrays are left out until the size of the whole is known, so that each is copied
 * once. A stream gets nothing of a {@linkplain ValueFrames frame} until the frame's length is
 * known, and large arrays are left out until then too. A {@link PieceWriter} is handed each large
 * array whole.
 */
final class ValueOutput extends Output {
  static final int CHUNK_BYTES = 1 << 16;
  private static final int MIN_DEFERRED_BYTES = 1024;

  /** Kryo writes text of up to this length in another way. */
  private static final int MAX_SHORT_TEXT = 32;

  private record DeferredArray(Object array, int position, long bytes, boolean mayChange) {}

  /** The place of a frame's length in the buffer, and the offset at which its bytes begin. */
  record Mark(int position, long offset) {}

  private final List<DeferredArray> deferred = new ArrayList<>();
  private long deferredBytes;
  private boolean deferring = true;
  private boolean discarding;
  private int openFrames;

  /** What the stream threw, which is no fault of the value's. */
  @Nullable Exception failure;

  ValueOutput() {
    super(256, -1);
  }

  ValueOutput(OutputStream stream) {
    super(256, CHUNK_BYTES);
    outputStream = stream;
  }

  /** Returns an output that copies each array at once. */
  static ValueOutput copying() {
    ValueOutput out = new ValueOutput();
    out.stopDeferring();
    return out;
  }

  static ValueOutput discarding() {
    ValueOutput out = new ValueOutput(OutputStream.nullOutputStream());
    out.discarding = true;
    return out;
  }

  /**
   * Takes a primitive array whose contents can be copied later. Returns false if the caller must
   * write them now.
   */
  boolean defer(Object array, long bytes) {
    // A user's serializer may come back to a position, for as long as its bytes fit the buffer.
    if (isFlushable() && takesWhole(bytes) && (deferring || bytes >= CHUNK_BYTES)) {
      deferredBytes += bytes;
      deferred.add(new DeferredArray(array, position, bytes, !deferring));
      flush();
      return true;
    } else if (deferring && bytes >= MIN_DEFERRED_BYTES && !isFlushable()) {
      deferredBytes += bytes;
      return deferred.add(new DeferredArray(array, position, bytes, false));
    }
    return discarding;
  }

  /** Returns how many bytes the value has so far. */
  long offset() {
    return total() + deferredBytes;
  }

  /** Leaves room for the length of what is written before {@link #endLength}. */
  Mark beginLength() {
    openFrames++;
    writeInt(0);
    writeByte(0);
    return new Mark(position - ValueInput.FRAME_LENGTH_BYTES, offset());
  }

  void endLength(Mark mark) {
    long length = offset() - mark.offset();
    for (int i = 0; i < ValueInput.FRAME_LENGTH_BYTES; i++) {
      buffer[mark.position() + i] = (byte) (length >>> (8 * i));
    }
    openFrames--;
  }

  void stopDeferring() {
    deferring = false;
  }

  @Override
  public byte[] toBytes() {
    if (deferred.isEmpty()) {
      return super.toBytes();
    }
    ByteBuffer whole = ByteBuffer.allocate(Refusals.checkSize(offset()));
    int done = 0;
    for (DeferredArray gap : deferred) {
      whole.put(buffer, done, gap.position() - done);
      ArraySerializer.put(gap.array(), 0, Array.getLength(gap.array()), whole.slice());
      whole.position(whole.position() + (int) gap.bytes());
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
        || (isFlushable() && (long) position + required > CHUNK_BYTES)) {
      return super.require(required);
    }
    int needed = Refusals.checkSize((long) position + required);
    int limit = isFlushable() ? CHUNK_BYTES : Refusals.MAX_BYTES;
    capacity = (int) Math.max(needed, Math.min(2L * capacity, limit));
    buffer = Arrays.copyOf(buffer, capacity);
    return true;
  }

  /** Unlike Kryo's, this leaves the flushing of the stream to its owner. */
  @Override
  public void flush() {
    try {
      if (isFlushable()) {
        int done = 0;
        for (DeferredArray gap : deferred) {
          send(done, gap.position());
          send(gap);
          done = gap.position();
        }
        send(done, position);
        total = offset();
        deferred.clear();
        deferredBytes = 0;
        position = 0;
      }
    } catch (IOException | RuntimeException e) {
      failure = failure != null ? failure : e;
      throw new KryoException(e);
    }
  }

  private void send(DeferredArray gap) {
    if (takesWhole(gap.bytes())) {
      ((PieceWriter) outputStream).writeArray(gap.array(), gap.mayChange());
      return;
    }
    ValueOutput contents = new ValueOutput(outputStream);
    try {
      ArraySerializer.writeContents(contents, gap.array());
      contents.flush();
    } finally {
      failure = contents.failure;
    }
  }

  private boolean takesWhole(long arrayBytes) {
    return arrayBytes >= Pieces.MIN_ARRAY_BYTES && outputStream instanceof PieceWriter;
  }

  private void send(int from, int to) throws IOException {
    for (int done = from, count; done < to; done += count) {
      count = Math.min(to - done, CHUNK_BYTES);
      outputStream.write(buffer, done, count);
    }
  }

  private boolean isFlushable() {
    return outputStream != null && openFrames == 0;
  }

  /** Kryo would copy long text, such as the names of classes and lambdas, a character at a time. */
  @Override
  public void writeString(@Nullable String text) {
    if (text != null && text.length() > MAX_SHORT_TEXT && text.length() <= CHUNK_BYTES) {
      byte[] ascii = text.getBytes(StandardCharsets.UTF_8);
      if (text.equals(new String(ascii, StandardCharsets.ISO_8859_1))) {
        writeVarIntFlag(true, ascii.length + 1, true);
        writeBytes(ascii);
        return;
      }
    }
    super.writeString(text);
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
