package io.muster.runtime.event;

import io.muster.runtime.codec.ObjectCodec;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.settings.Settings;
import org.jspecify.annotations.Nullable;

/** One rank in one run, as its events and background work see it. */
public interface Scope {
  Driver driver();

  Settings settings();

  ObjectCodec codec();

  /**
   * Runs serializers, so never call it under the lock.
   *
   * @throws OutOfHeapException if the bytes do not fit the heap
   */
  Pieces encodeValue(@Nullable Object value);

  /**
   * Runs serializers, so never call it under the lock.
   *
   * @throws OutOfHeapException if the value does not fit the heap
   */
  @Nullable Object decode(Pieces bytes);

  /**
   * Returns where this rank counts its unseen failures, or null if nobody would report them. Any
   * thread may call this.
   */
  default @Nullable UnseenFailures unseenFailures() {
    return null;
  }

  /** Holds off the end of the run until {@link #endWork}. Call both under the lock. */
  void beginWork();

  void endWork();
}
