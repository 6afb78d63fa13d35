package io.muster.bootstrap.control;

import org.jspecify.annotations.Nullable;

/** Starts the threads that serve connections and pipes. None of them keeps a JVM alive. */
public final class DaemonThreads {
  private static volatile Thread.@Nullable UncaughtExceptionHandler onFailure;

  private DaemonThreads() {}

  /** Sets who hears of an error that ends a thread started from now on, in this whole process. */
  public static void onFailure(Thread.UncaughtExceptionHandler handler) {
    onFailure = handler;
  }

  /** A thread's work, which an interrupt ends. */
  @FunctionalInterface
  public interface Body {
    void run() throws InterruptedException;
  }

  public static Thread start(String name, Body body) {
    Runnable untilInterrupted =
        () -> {
          try {
            body.run();
          } catch (InterruptedException expected) {
            // That is how its owner stops it.
          }
        };
    Thread thread = new Thread(untilInterrupted, "muster-" + name);
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler(onFailure);
    thread.start();
    return thread;
  }
}
