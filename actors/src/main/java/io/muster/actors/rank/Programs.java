package io.muster.actors.rank;

import io.muster.actors.progress.ProgressEngine;
import io.muster.actors.spec.LauncherPort;
import io.muster.actors.threads.LogContext;
import io.muster.actors.threads.UserThread;
import io.muster.runtime.codec.ExceptionData;
import io.muster.runtime.event.Result;
import io.muster.runtime.facade.UserCodeRunner;
import io.muster.runtime.group.Death;
import io.muster.runtime.run.RankRun;
import io.muster.runtime.run.StopAtCheckpoint;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Runs ranks' programs and tells the engine, and the launcher, how they end. */
public final class Programs implements RankActor.Runner {
  /**
   * How long a thread polls for the next call. That call often follows the last result at once, and
   * then no thread has to be woken.
   */
  private static final long LINGER_NANOS = 200_000;

  private final ProgressEngine driver;
  private final UserCodeRunner userCode;
  private final @Nullable LauncherPort launcherPort;

  /** A rank's whole program or task, around which the test kit places its faults. */
  public interface Body {
    Result run() throws Exception;
  }

  public Programs(
      ProgressEngine driver, UserCodeRunner userCode, @Nullable LauncherPort launcherPort) {
    this.driver = driver;
    this.userCode = userCode;
    this.launcherPort = launcherPort;
  }

  @Override
  public void learn(RankRun rankRun, Death death) {
    driver.locked(() -> rankRun.learn(death));
  }

  @Override
  public void run(RankRun rankRun) {
    Thread thread = Thread.currentThread();
    String name = "muster-rank-" + rankRun.id();
    if (!name.equals(thread.getName())) {
      thread.setName(name);
    }
    UserThread.runFor(rankRun);
    try {
      rankRun.onStarted(thread);
      LogContext.enter(rankRun);
      Result result;
      try {
        Body body = () -> userCode.runProgram(rankRun);
        result = ((Body) rankRun.engine().host().expose(rankRun, body)).run();
      } finally {
        driver.afterUserCode();
      }
      end(() -> rankRun.onReturned(result));
    } catch (StopAtCheckpoint stop) {
      end(() -> rankRun.onReturned(Result.NULL));
    } catch (Throwable thrown) {
      ExceptionData data = ExceptionData.of(thrown, userCode.codec());
      // The launcher hears first, so that it prints this exception and not one that it causes on
      // another rank.
      if (launcherPort != null && rankRun.run().isOnce() && isRunning(rankRun)) {
        launcherPort.threw(rankRun.id(), thrown);
      }
      end(() -> rankRun.onThrew(data));
    } finally {
      UserThread.runFor(null);
      LogContext.leave(rankRun);
    }
  }

  private boolean isRunning(RankRun rankRun) {
    driver.lock();
    try {
      return rankRun.isRunning();
    } finally {
      driver.unlock();
    }
  }

  private void end(Runnable report) {
    driver.locked(
        () -> {
          report.run();
          driver.handOver();
        });
  }

  @Override
  public void linger(RankRun ended, BooleanSupplier hasProgram) {
    if (ended.run().isCall()) {
      driver.locked(
          () -> {
            driver.pause(hasProgram, LINGER_NANOS);
            driver.handOver();
          });
    }
  }

  @Override
  public void fail(Throwable cause) {
    driver.failNow(cause);
  }
}
