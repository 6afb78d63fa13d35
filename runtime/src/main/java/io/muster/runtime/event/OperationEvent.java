package io.muster.runtime.event;

import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The event that an asynchronous call returns. It observes the call's {@link Operation}, and
 * settles when that operation does.
 */
public class OperationEvent<T> extends Promise<T> implements Operation.Observer {
  private final Operation operation;
  private final Supplier<Outcome> success;
  private boolean cancelling;

  /**
   * Make the event under the lock, before the operation starts. {@code success} gives the event's
   * outcome, and is called under the lock if the operation succeeds.
   */
  public OperationEvent(Scope scope, Operation operation, Supplier<Outcome> success) {
    super(scope, () -> WaitReason.of("an operation", List.of()));
    this.operation = operation;
    this.success = success;
    operation.observe(this);
    scope.driver().countPending(1);
  }

  @Override
  public final void onSettled(Operation settled) {
    driver().countPending(-1);
    RuntimeException failure = settled.failure();
    settle(failure == null ? success.get() : Outcome.refused(failure));
  }

  @Override
  protected final boolean tryCancel(boolean interrupt) {
    Driver driver = driver();
    driver.lock();
    try {
      if (isSettled() || cancelling || !operation.cancel()) {
        return false;
      }
      cancelling = true;
      driver.awaitUninterruptibly(this);
      // An operation that has succeeded may be serving another call by now.
      return hasFailed() && operation.isCancelled();
    } catch (VirtualMachineError e) {
      driver.root.failure = e;
      throw e;
    } finally {
      driver.unlock();
    }
  }

  private Driver driver() {
    return Objects.requireNonNull(home()).driver();
  }

  /** Takes the lock of the operation's rank, because the waiting thread may be another rank's. */
  @Override
  public final WaitReason waitReason() {
    return driver().lockedGet(() -> isSettled() ? super.waitReason() : operation.waitReason());
  }

  @Override
  public final @Nullable Object affinity() {
    return operation.affinity();
  }
}
