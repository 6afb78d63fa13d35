package io.muster.runtime.run;

import io.muster.WaitInterruptedException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** The values behind one rank's {@code Rank.local}, one for each key. Thread-safe. */
final class LocalValues {
  private final Map<Class<?>, Object> values;

  /** One lock for each key, so that a slow or nested creation holds up no other. */
  private final Map<Class<?>, Lock> makers = new ConcurrentHashMap<>();

  LocalValues(Map<Class<?>, Object> provided) {
    values = new ConcurrentHashMap<>(provided);
  }

  @SuppressWarnings("unchecked") // Stored under this key.
  <T> T get(Class<T> key, Supplier<T> create) {
    Object value = values.get(key);
    return (T) (value != null ? value : make(key, create));
  }

  private Object make(Class<?> key, Supplier<?> create) {
    Lock maker = makers.computeIfAbsent(key, first -> new ReentrantLock());
    try {
      // Stopped calls must not pile up behind a slow creation.
      if (!maker.tryLock()) {
        maker.lockInterruptibly();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new WaitInterruptedException(
          "interrupted while another thread makes the local " + key.getName(), e);
    }
    try {
      Object value = values.get(key);
      if (value == null) {
        value = Objects.requireNonNull(create.get(), "the supplier of a local value gave null");
        values.put(key, value);
      }
      return value;
    } finally {
      maker.unlock();
    }
  }
}
