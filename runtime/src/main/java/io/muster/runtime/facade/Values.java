package io.muster.runtime.facade;

import io.muster.runtime.codec.Handles;
import io.muster.runtime.codec.ObjectCodec;
import io.muster.runtime.data.PieceWriter;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.event.OutOfHeapException;
import io.muster.runtime.run.RankRun;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns users' values into {@link Pieces} and back. If the heap runs out, each method throws an
 * {@link OutOfHeapException} that names the given holder. The methods run serializers, so never
 * call them under the lock.
 */
public final class Values {
  private Values() {}

  public static Pieces encode(
      ObjectCodec codec, @Nullable Object value, Handles handles, Supplier<String> holder) {
    return encode(codec, value, handles, holder, new PieceWriter());
  }

  /**
   * Encodes a value without copying its large arrays: the result refers to the user's own. So only
   * a blocking call may use this, and must be done with the result before it returns.
   */
  static Pieces lend(RankRun rankRun, @Nullable Object value) {
    CommunicatorHandles handles = new CommunicatorHandles(rankRun, null, List.of());
    return encode(rankRun.codec(), value, handles, handles::holder, PieceWriter.lending());
  }

  private static Pieces encode(
      ObjectCodec codec,
      @Nullable Object value,
      Handles handles,
      Supplier<String> holder,
      PieceWriter out) {
    try {
      codec.write(value, handles, out);
      return out.finish();
    } catch (OutOfMemoryError e) {
      out.discard();
      throw new OutOfHeapException(holder.get(), out.length(), e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static @Nullable Object decode(
      ObjectCodec codec, Pieces bytes, Handles handles, Supplier<String> holder) {
    try {
      return bytes.isOneArray()
          ? codec.decode(bytes.toArray(), handles)
          : codec.read(bytes.stream(), bytes.length(), handles);
    } catch (OutOfMemoryError e) {
      throw new OutOfHeapException(holder.get(), bytes.length(), e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
