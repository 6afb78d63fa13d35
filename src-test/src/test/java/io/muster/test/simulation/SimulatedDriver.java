package io.muster.test.simulation;

import io.muster.runtime.event.Awaitable;
import io.muster.runtime.event.Driver;
import io.muster.runtime.event.Work;
import io.muster.runtime.transport.Transport;
import java.util.ArrayDeque;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** A {@link Driver} for one thread: there is nothing to lock, and nobody may block. */
class SimulatedDriver extends Driver {
  private final ArrayDeque<Runnable> posted = new ArrayDeque<>();
  private final Consumer<Runnable> workers;

  SimulatedDriver(Consumer<Runnable> workers) {
    this.workers = workers;
  }

  /** Runs what was posted and polls the links, until nothing moves. */
  void drain(Transport transport) {
    do {
      while (!posted.isEmpty()) {
        posted.remove().run();
      }
    } while (transport.poll() || transport.copies().copyPiece() || !posted.isEmpty());
  }

  @Override
  public void post(Runnable action) {
    posted.add(action);
  }

  @Override
  public void offload(Work work) {
    workers.accept(
        () -> {
          work.scope().driver().locked(work::onStart);
          work.run();
          workers.accept(work::finish);
        });
  }

  @Override
  public void lock() {}

  @Override
  public void unlock() {}

  @Override
  public void pollOnce() {}

  @Override
  public boolean onWorker() {
    return false;
  }

  @Override
  public void await(Awaitable awaitable, long timeoutNanos) {
    throw blocked();
  }

  @Override
  public void awaitUninterruptibly(Awaitable awaitable) {
    throw blocked();
  }

  @Override
  public void pause(BooleanSupplier until, long timeoutNanos) {
    throw blocked();
  }

  @Override
  public void fail(Throwable cause) {
    throw new AssertionError("a protocol threw", cause);
  }

  private static AssertionError blocked() {
    return new AssertionError("a protocol tried to block the thread that drives it");
  }
}
