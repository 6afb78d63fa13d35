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
import org.jspecify.annotations.Nullable;

/** Runs ranks' programs and tells the engine, and the launcher, how they end. */
public final class Programs implements RankActor.Runner {
  private final ProgressEngine driver;
  private final UserCodeRunner userCode;
  private final @Nullable LauncherPort launcherPort;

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
    String name = thread.getName();
    thread.setName("muster-rank-" + rankRun.id());
    UserThread.runFor(rankRun);
    try {
      rankRun.onStarted(thread);
      LogContext.enter(rankRun);
      Result result;
      try {
        result = userCode.runProgram(rankRun);
      } finally {
        driver.afterUserCode();
      }
      end(() -> rankRun.onReturned(result));
    } catch (StopAtCheckpoint stop) {
      end(() -> rankRun.onReturned(Result.NULL));
    } catch (Throwable thrown) {
      ExceptionData data = ExceptionData.of(thrown, userCode.codec());
      // The launcher hears first, so that no echo from another rank can come before the cause.
      if (launcherPort != null && rankRun.run().isOnce() && isRunning(rankRun)) {
        launcherPort.threw(rankRun.id(), thrown);
      }
      end(() -> rankRun.onThrew(data));
    } finally {
      UserThread.runFor(null);
      LogContext.leave(rankRun);
      thread.setName(name);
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
}
