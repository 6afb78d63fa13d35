package io.muster.runtime.event;

import io.muster.runtime.codec.ObjectCodec;
import io.muster.runtime.data.Pieces;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * An encoded value or a failure, in a form that can be sent to another rank. If both are null, the
 * result stands for the value null.
 */
public record Result(@Nullable Pieces value, @Nullable Failure failure) {
  public static final Result NULL = new Result(null, null);

  public static Result of(@Nullable Pieces value) {
    return new Result(value, null);
  }

  public static Result failed(Failure failure) {
    return new Result(null, failure);
  }

  public static Result refused(String why) {
    return failed(Failure.of(Failure.Type.ILLEGAL_STATE, why));
  }

  /** Runs serializers, so never call it under the lock. */
  public static Result encode(Scope scope, @Nullable Object value) {
    return value == null ? NULL : of(scope.encodeValue(value));
  }

  /**
   * Like {@link #encode}, but if the heap runs out it returns that failure, so that the receiver
   * hears of it.
   */
  public static Result encodeOrFail(Scope scope, @Nullable Object value) {
    try {
      return encode(scope, value);
    } catch (OutOfHeapException e) {
      return failed(Failure.of(e));
    }
  }

  /** Returns the encoded value, or throws the failure. Never call it under the lock. */
  public @Nullable Pieces valueOrThrow(ObjectCodec codec) {
    if (failure != null) {
      throw failure.toException(codec);
    }
    return value;
  }

  /** Runs serializers, so never call it under the lock. */
  public @Nullable Object decode(Scope scope) {
    return value == null ? null : scope.decode(value);
  }

  /**
   * Tells whether this is a value so large that it pays to remember which ranks hold it, instead of
   * sending it again.
   */
  public boolean isLarge() {
    return value != null && value.length() > Pieces.SMALL_BYTES;
  }

  /** Tells whether both results are values with the same bytes. */
  boolean hasBytesOf(Result other) {
    if (value == null || other.value == null || value.length() != other.value.length()) {
      return false;
    }
    try (InputStream own = value.stream();
        InputStream others = other.value.stream()) {
      byte[] chunk = new byte[Pieces.SMALL_BYTES];
      byte[] otherChunk = new byte[chunk.length];
      for (int count; (count = own.readNBytes(chunk, 0, chunk.length)) > 0; ) {
        if (others.readNBytes(otherChunk, 0, count) != count || !Arrays.equals(chunk, otherChunk)) {
          return false;
        }
      }
      return true;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns about how many bytes of memory this result takes. */
  public long footprint() {
    return 96L + (value == null ? 0 : value.length()) + (failure == null ? 0 : failure.footprint());
  }
}
