package io.muster.test.simulation;

import io.muster.DeadlockException;
import io.muster.runtime.codec.ExceptionData;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.event.Awaitable;
import io.muster.runtime.event.Operation;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.Result;
import io.muster.runtime.group.Incarnation;
import io.muster.runtime.group.RunId;
import io.muster.runtime.run.RankRun;
import io.muster.runtime.run.Wait;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Stands in for the thread of one rank's program, which goes on by continuations. */
final class SimulatedThread {
  final SimulatedJvm jvm;
  final RankRun rankRun;

  private @Nullable Sleep sleep;
  private boolean ended;
  private boolean threw;

  private record Sleep(Awaitable awaitable, Wait registration, Runnable next) {}

  SimulatedThread(SimulatedJvm jvm, RankRun rankRun) {
    this.jvm = jvm;
    this.rankRun = rankRun;
  }

  /** Goes on after a pause, unless the rank has died by then. */
  void proceed(Runnable next) {
    proceedAfter(jvm.job.timing.pause(), next);
  }

  void proceedAfter(long delayNanos, Runnable next) {
    jvm.after(
        delayNanos,
        () -> {
          if (rankRun.isRunning()) {
            next.run();
          }
        });
  }

  /** Waits as a blocking call does, in sight of the census, and passes on what that would throw. */
  void await(Awaitable awaitable, Runnable next, Consumer<RuntimeException> onFailure) {
    await(awaitable, false, next, onFailure);
  }

  /** A timed wait is one that its caller will end somehow, and so is never a deadlock. */
  void await(
      Awaitable awaitable, boolean timed, Runnable next, Consumer<RuntimeException> onFailure) {
    Wait wait = jvm.engine.waits().begin(awaitable, rankRun, timed);
    Runnable resume =
        () -> {
          String deadlock = wait.verdict();
          jvm.engine.waits().end(wait);
          if (!rankRun.isRunning()) {
            return;
          }
          RuntimeException failure =
              deadlock != null ? new DeadlockException(deadlock) : failureOf(awaitable);
          if (failure == null) {
            next.run();
          } else {
            onFailure.accept(failure);
          }
        };
    sleep = new Sleep(awaitable, wait, resume);
  }

  private static @Nullable RuntimeException failureOf(Awaitable awaitable) {
    try {

      if (awaitable instanceof Promise<?> promise) {
        promise.await();
        return null;
      }
      return ((Operation) awaitable).failure();
    } catch (RuntimeException e) {
      return e;
    }
  }

  void wakeIfDue() {
    if (sleep != null && (sleep.awaitable().isSettled() || sleep.registration().isReleased())) {
      jvm.after(jvm.job.timing.pause(), sleep.next());
      sleep = null;
    }
  }

  /** The program returns, with its rank's id as its result. */
  void finish() {
    ended = true;
    rankRun.onReturned(Result.of(Pieces.of(new byte[] {(byte) rankRun.id()})));
  }

  void throwOut() {
    ended = true;
    threw = true;
    // Without a stack, which would make the bytes sent depend on who runs the simulation.
    ExceptionData fault =
        new ExceptionData(
            ArithmeticException.class.getName(), "bug", List.of(), null, List.of(), null);
    rankRun.onThrew(fault);
  }

  boolean hasThrown() {
    return threw;
  }

  boolean isDead() {
    return threw || !jvm.isAlive() || rankRun.localRank().hasCrashed();
  }

  boolean isOver() {
    return ended || isDead();
  }

  RunId run() {
    return rankRun.run().id();
  }

  String state() {
    return this + (sleep == null ? " runs" : " waits in " + sleep.awaitable().waitReason().call());
  }

  @Override
  public String toString() {
    Incarnation place = rankRun.incarnation();
    return "rank " + rankRun.id() + " at " + place.jvm() + "." + place.slot();
  }
}
