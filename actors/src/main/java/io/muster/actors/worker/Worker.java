package io.muster.actors.worker;

import io.muster.actors.progress.ProgressEngine;
import io.muster.actors.threads.UserThread;
import io.muster.actors.threads.WorkerPool;
import io.muster.runtime.event.Work;
import io.muster.runtime.transport.Transport;
import java.util.function.Consumer;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.SupervisorStrategy;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/**
 * A background worker, which runs tasks, reducers and callbacks. It takes work from the {@link
 * WorkerPool} under the JVM's lock, and runs that work without the lock. When no work is ready it
 * may poll briefly, and then rests until the pool calls it. It holds no state that others need, so
 * it restarts after a failure.
 */
final class Worker {
  /**
   * How long an idle worker polls. The next task often follows the last result at once, and then
   * needs no wake-up.
   */
  private static final long LINGER_NANOS = 200_000;

  /** The longest that a worker spends on sending queued output before it takes work. */
  private static final long PUSH_NANOS = 500_000;

  /**
   * A worker stops sending if the receiver makes no room for this long, since that receiver is not
   * waiting for the output.
   */
  private static final long STALLED_NANOS = 30_000;

  /**
   * After work this long, a worker asks the progress thread to poll during its next work. The
   * progress thread would take milliseconds to notice by itself, and other ranks may be waiting for
   * this rank's tasks.
   */
  private static final long LONG_NANOS = 500_000;

  sealed interface Command {}

  /** Run what is ready, report each to the pool, then rest or stop. */
  record TakeWork() implements Command {}

  /** Stop, after the work in hand. */
  record Leave() implements Command {}

  private final ActorRef<Command> self;
  private final ProgressEngine driver;
  private final WorkerPool pool;
  private final Consumer<String> log;
  private boolean lastWasLong;

  private Worker(
      ActorRef<Command> self, ProgressEngine driver, WorkerPool pool, Consumer<String> log) {
    this.self = self;
    this.log = log;
    this.driver = driver;
    this.pool = pool;
  }

  static Behavior<Command> create(ProgressEngine driver, WorkerPool pool, Consumer<String> log) {
    Behavior<Command> working =
        Behaviors.setup(
            context -> {
              Worker worker = new Worker(context.getSelf(), driver, pool, log);
              // The pool counts a new or restarted worker as looking for work, so it must look.
              context.getSelf().tell(new TakeWork());
              return Behaviors.receiveMessage(
                  command ->
                      command instanceof TakeWork && worker.onTakeWork()
                          ? Behaviors.same()
                          : Behaviors.stopped());
            });
    return Behaviors.supervise(working)
        .onFailure(SupervisorStrategy.restart().withLoggingEnabled(false));
  }

  private boolean onTakeWork() {
    UserThread thread = (UserThread) Thread.currentThread();
    driver.lock();
    try {
      while (true) {
        pushOutput();
        Work work = pool.take();
        if (work != null) {
          perform(thread, work);
          continue;
        }
        // After long work, do not poll while other work runs. Polling could take a core from that
        // work, and a wake-up costs little beside it.
        if (pool.wantsIdlePoller() && (!lastWasLong || pool.isIdle())) {
          driver.pause(pool::hasReady, LINGER_NANOS);
        }
        if (!pool.hasReady()) {
          driver.handOver();
          return pool.rest(() -> self.tell(new TakeWork()));
        }
      }
    } finally {
      driver.unlock();
    }
  }

  /**
   * Sends queued output first. A large value that is half sent would otherwise hold up its receiver
   * for as long as the next task runs.
   */
  private void pushOutput() {
    Transport transport = driver.engine().transport();
    if (transport.backlog() == 0) {
      return;
    }
    long start = System.nanoTime();
    for (long now = start, movedAt = start;
        transport.backlog() > 0 && now - start < PUSH_NANOS && now - movedAt < STALLED_NANOS; ) {
      boolean moved = driver.poll();
      now = System.nanoTime();
      movedAt = moved ? now : movedAt;
    }
  }

  private void perform(UserThread thread, Work work) {
    thread.workOn(work);
    work.scope().driver().locked(work::onStart);
    if (lastWasLong) {
      driver.handOver();
    }
    driver.unlock();
    long start = System.nanoTime();
    try {
      work.run();
    } catch (Throwable escaped) {
      log.accept("a worker restarts, because its work threw " + escaped);
      // Pekko's supervision lets most errors pass, and the pool would then miss this worker.
      throw new IllegalStateException("background work failed", escaped);
    } finally {
      lastWasLong = System.nanoTime() - start >= LONG_NANOS;
      thread.workOn(null);
      driver.afterUserCode();
      driver.lock();
      // An interrupt was meant for that work, and must reach neither the next work nor Pekko.
      Thread.interrupted();
      pool.finish(work);
    }
  }
}
