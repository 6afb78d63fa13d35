package io.muster.runtime.run;

import io.muster.runtime.data.ScratchPool;
import io.muster.runtime.event.Driver;
import io.muster.runtime.group.Incarnation;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/** A rank that lives in this JVM, across runs. In each run it is a {@link RankRun}. */
public final class LocalRank {
  final ScratchPool scratch;

  private final Driver driver;
  private final Incarnation incarnation;
  private final Map<Class<?>, Object> locals = new HashMap<>();

  /** Set once more when a newcomer is admitted, before its program starts. */
  int id;

  volatile boolean crashed;

  LocalRank(
      Incarnation incarnation,
      int id,
      Map<Class<?>, Object> provided,
      Driver driver,
      ScratchPool scratch) {
    this.driver = driver;
    this.scratch = scratch;
    provided.forEach((key, value) -> locals.put(key, new Object[] {value}));
    this.incarnation = incarnation;
    this.id = id;
  }

  public Incarnation incarnation() {
    return incarnation;
  }

  public Driver driver() {
    return driver;
  }

  public boolean hasCrashed() {
    return crashed;
  }

  public int id() {
    return id;
  }

  /** Runs {@code create}, so never call it under the runtime's lock. */
  public <T> T local(Class<T> key, Supplier<T> create) {
    Object cell;
    synchronized (locals) {
      cell = locals.computeIfAbsent(key, k -> new Object[1]);
    }
    // One monitor for each key, so that a slow or nested creation holds up no other.
    synchronized (cell) {
      Object[] value = (Object[]) cell;
      if (value[0] == null) {
        value[0] = Objects.requireNonNull(create.get(), "the supplier of a local value gave null");
      }
      @SuppressWarnings("unchecked") // Stored under this key.
      T typed = (T) value[0];
      return typed;
    }
  }
}
