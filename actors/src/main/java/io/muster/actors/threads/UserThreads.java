package io.muster.actors.threads;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.pekko.actor.setup.Setup;
import org.jspecify.annotations.Nullable;

/**
 * The pool of threads that run user code. It has a thread for each active program, worker and
 * barrier actor, and needs no bound of its own because each of those is bounded. The threads are
 * separate from Pekko's, so user code cannot starve the actors.
 */
public final class UserThreads extends Setup implements Executor {
  public static final String CALLBACK_NAME = "muster-callback";

  private static final int KEEP_ALIVE_SECONDS = 30;

  private static final int PLATFORM_PROGRAMS = 64;

  /**
   * Before this release of the JDK, a virtual thread that waits for the runtime's lock pins its
   * carrier.
   */
  private static final int FIRST_JDK_WITHOUT_PINNING = 24;

  private final ClassLoader context;
  private final ThreadPoolExecutor pool;

  /** While {@link #divert} runs: its thread, and where that thread's submissions go. */
  private volatile @Nullable Diversion diversion;

  private volatile Thread.@Nullable UncaughtExceptionHandler onFailure;

  private record Diversion(Thread thread, Executor target) {}

  public UserThreads(ClassLoader context) {
    this.context = context;
    AtomicInteger count = new AtomicInteger();
    pool =
        new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            KEEP_ALIVE_SECONDS,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            body -> {
              Thread thread = new UserThread(body, "muster-user-" + count.incrementAndGet());
              thread.setDaemon(true);
              thread.setContextClassLoader(context);
              thread.setUncaughtExceptionHandler(onFailure);
              return thread;
            },
            new ThreadPoolExecutor.DiscardPolicy());
  }

  /**
   * Returns threads for the dependents of futures and for listeners. They may outlive the job, so
   * nothing shuts them down, and each ends after a second without work.
   */
  public static Executor forCallbacks(ClassLoader context) {
    return onDemand(CALLBACK_NAME, context);
  }

  /**
   * Returns threads like those of {@link #forCallbacks}, for the runtime's own work that must not
   * hold its lock.
   */
  public static Executor forBackground() {
    return onDemand("muster-background", UserThreads.class.getClassLoader());
  }

  private static Executor onDemand(String name, ClassLoader context) {
    return new ThreadPoolExecutor(
        0,
        Integer.MAX_VALUE,
        1,
        TimeUnit.SECONDS,
        new SynchronousQueue<>(),
        body -> {
          Thread thread = new Thread(null, body, name, 0, false);
          thread.setDaemon(true);
          thread.setContextClassLoader(context);
          return thread;
        });
  }

  /**
   * Returns threads for ranks' programs. The first few programs that run at once get this pool's
   * platform threads, which poll the links best. From JDK 24 on, any further programs get virtual
   * threads.
   */
  public Executor forPrograms(int ranks) {
    if (Runtime.version().feature() < FIRST_JDK_WITHOUT_PINNING) {
      return this;
    }
    Semaphore platform = new Semaphore(Math.max(PLATFORM_PROGRAMS, 2 * ranks));
    return program -> {
      if (platform.tryAcquire()) {
        execute(
            () -> {
              try {
                program.run();
              } finally {
                platform.release();
              }
            });
      } else {
        Thread thread = VirtualThreads.FACTORY.newThread(program);
        thread.setContextClassLoader(context);
        thread.start();
      }
    };
  }

  /** By reflection, since Muster is compiled for JDK 17. */
  private static final class VirtualThreads {
    static final ThreadFactory FACTORY = factory();

    private static ThreadFactory factory() {
      try {
        Class<?> type = Class.forName("java.lang.Thread$Builder");
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        type.getMethod("inheritInheritableThreadLocals", boolean.class).invoke(builder, false);
        return (ThreadFactory) type.getMethod("factory").invoke(builder);
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException("this JDK has no virtual threads", e);
      }
    }
  }

  @Override
  public void execute(Runnable command) {
    Diversion current = diversion;
    if (current != null && current.thread() == Thread.currentThread()) {
      current.target().execute(command);
    } else {
      pool.execute(command);
    }
  }

  /**
   * Runs {@code tell}, which sends a message to an actor that runs on these threads. If that wakes
   * the actor, {@code target} runs the actor's turn instead of this pool. Call it under the
   * runtime's lock.
   */
  public void divert(Runnable tell, Executor target) {
    diversion = new Diversion(Thread.currentThread(), target);
    try {
      tell.run();
    } finally {
      diversion = null;
    }
  }

  /**
   * Sets, before any thread starts, who hears of an error that escapes one of the node's threads.
   */
  public void onFailure(Thread.UncaughtExceptionHandler handler) {
    onFailure = handler;
  }

  Thread.@Nullable UncaughtExceptionHandler onFailure() {
    return onFailure;
  }

  /** Interrupts what still runs, and waits a while for the threads to end. */
  public void stop(Duration deadline) {
    pool.shutdownNow();
    try {
      boolean unused = pool.awaitTermination(deadline.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
