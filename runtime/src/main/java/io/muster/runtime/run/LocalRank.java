package io.muster.runtime.run;

import io.muster.runtime.data.ScratchPool;
import io.muster.runtime.event.Driver;
import io.muster.runtime.group.Incarnation;
import java.util.Map;

/** A rank that lives in this JVM, across runs. In each run it is a {@link RankRun}. */
public final class LocalRank {
  final ScratchPool scratch;
  final LocalValues locals;

  private final Driver driver;
  private final Incarnation incarnation;

  /**
   * For a spawned rank it changes once, when the rank joins its group and before its program
   * starts.
   */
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
    this.locals = new LocalValues(provided);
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
}
