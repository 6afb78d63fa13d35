package io.muster.runtime.event;

import io.muster.runtime.codec.ObjectCodec;
import io.muster.runtime.settings.Settings;
import org.jspecify.annotations.Nullable;

/** One rank in one run, as its events and background work see it. */
public interface Scope {
  Driver driver();

  Settings settings();

  ObjectCodec codec();

  /** Runs serializers, so never call it under the lock. */
  byte[] encode(@Nullable Object value);

  /** Runs serializers, so never call it under the lock. */
  @Nullable Object decode(byte[] bytes);

  /** Holds off the end of the run until {@link #endWork}. Call both under the lock. */
  void beginWork();

  void endWork();
}
