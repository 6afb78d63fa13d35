package io.muster.actors.system;

import com.typesafe.config.Config;
import java.io.Closeable;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.apache.pekko.actor.AbstractScheduler;
import org.apache.pekko.actor.Cancellable;
import org.apache.pekko.actor.Scheduler;
import org.apache.pekko.event.LoggingAdapter;
import org.jspecify.annotations.Nullable;
import scala.concurrent.ExecutionContext;
import scala.concurrent.duration.FiniteDuration;

/**
 * The scheduler of a system without remoting, which has only a few timers. It sleeps until the next
 * timer is due. Pekko's own scheduler wakes at every tick, even in an idle job, and delays a
 * shutdown by one more tick.
 */
public final class DeadlineScheduler extends AbstractScheduler implements Closeable {
  private static final double MAX_HERTZ = 1000;

  private final ScheduledThreadPoolExecutor clock;
  private final Set<Once> pending = ConcurrentHashMap.newKeySet();

  /** Pekko finds this constructor by reflection, so it needs all three parameters. */
  @SuppressWarnings("UnusedVariable")
  public DeadlineScheduler(Config config, LoggingAdapter log, ThreadFactory threads) {
    clock = new ScheduledThreadPoolExecutor(1, threads);
    clock.setRemoveOnCancelPolicy(true);
  }

  private final class Once implements Runnable, Cancellable {
    private final Runnable task;
    private final ExecutionContext executor;
    private volatile @Nullable Future<?> timer;
    private volatile boolean cancelled;

    Once(Runnable task, ExecutionContext executor) {
      this.task = task;
      this.executor = executor;
    }

    @Override
    public void run() {
      if (pending.remove(this)) {
        executor.execute(task);
      }
    }

    @Override
    public boolean cancel() {
      boolean removed = pending.remove(this);
      Future<?> set = timer;
      if (removed) {
        cancelled = true;
        if (set != null) {
          set.cancel(false);
        }
      }
      return removed;
    }

    @Override
    public boolean isCancelled() {
      return cancelled;
    }
  }

  private record Repeated(Future<?> timer) implements Cancellable {
    @Override
    public boolean cancel() {
      return timer.cancel(false);
    }

    @Override
    public boolean isCancelled() {
      return timer.isCancelled();
    }
  }

  @Override
  public Cancellable scheduleOnce(FiniteDuration delay, Runnable task, ExecutionContext executor) {
    Once once = new Once(task, executor);
    pending.add(once);
    try {
      once.timer = clock.schedule(once, delay.toNanos(), TimeUnit.NANOSECONDS);
    } catch (RejectedExecutionException e) {
      pending.remove(once);
      // Pekko expects this of a scheduler that has been closed.
      throw new IllegalStateException("the ActorSystem has stopped", e);
    }
    return once;
  }

  @Override
  @SuppressWarnings("deprecation") // Still the method that an implementation must have.
  public Cancellable schedule(
      FiniteDuration delay, FiniteDuration period, Runnable task, ExecutionContext executor) {
    return new Repeated(
        clock.scheduleAtFixedRate(
            () -> executor.execute(task), delay.toNanos(), period.toNanos(), TimeUnit.NANOSECONDS));
  }

  @Override
  public double maxFrequency() {
    return MAX_HERTZ;
  }

  /** Runs the timers that ask for it, among them those that stop Pekko's dispatchers. */
  @Override
  public void close() {
    clock.shutdownNow();
    for (Once once : pending) {
      if (once.task instanceof Scheduler.TaskRunOnClose) {
        once.run();
      }
    }
  }
}
