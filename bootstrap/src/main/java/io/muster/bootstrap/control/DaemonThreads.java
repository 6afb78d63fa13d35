package io.muster.bootstrap.control;

/** Starts the threads that serve connections and pipes. None of them keeps a JVM alive. */
public final class DaemonThreads {
  private DaemonThreads() {}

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
    thread.start();
    return thread;
  }
}
