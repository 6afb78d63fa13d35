package io.muster.actors.rank;

import io.muster.actors.driver.LinkDriver;
import io.muster.actors.node.Overseer;
import io.muster.actors.worker.UserThread;
import io.muster.runtime.codec.Fault;
import io.muster.runtime.event.Result;
import io.muster.runtime.facade.Bridge;
import io.muster.runtime.recovery.Death;
import io.muster.runtime.run.Participant;
import org.jspecify.annotations.Nullable;

/** Runs ranks' programs and tells the engine, and the launcher, how they end. */
public final class Programs implements RankActor.Life {
  private final LinkDriver driver;
  private final Bridge bridge;
  private final @Nullable Overseer overseer;

  public Programs(LinkDriver driver, Bridge bridge, @Nullable Overseer overseer) {
    this.driver = driver;
    this.bridge = bridge;
    this.overseer = overseer;
  }

  @Override
  public void learn(Participant participant, Death death) {
    driver.locked(() -> participant.learn(death));
  }

  @Override
  public void run(Participant participant) {
    UserThread thread = (UserThread) Thread.currentThread();
    String name = thread.getName();
    thread.setName("muster-rank-" + participant.id());
    thread.runFor(participant);
    try {
      driver.locked(() -> participant.onStarted(thread));
      Result result = bridge.runProgram(participant);
      end(() -> participant.onReturned(result));
    } catch (Throwable thrown) {
      Fault fault = Fault.of(thrown);
      // The launcher hears first, so that no echo from another rank can come before the cause.
      if (overseer != null && participant.run().isOnce() && isRunning(participant)) {
        overseer.threw(participant.id(), thrown);
      }
      end(() -> participant.onThrew(thrown, fault));
    } finally {
      thread.runFor(null);
      thread.setName(name);
    }
  }

  private boolean isRunning(Participant participant) {
    driver.lock();
    try {
      return participant.isRunning();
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
