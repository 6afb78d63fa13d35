package io.muster.actors.node;

/** Distinguishes the threads that the JDK starts for its own needs from a program's threads. */
public final class JdkThreads {
  private JdkThreads() {}

  /** Such a thread is in the root group, or is of the class that the JDK keeps for its services. */
  public static boolean isOwn(Thread thread) {
    ThreadGroup group = thread.getThreadGroup();
    return thread.getClass().getName().equals("jdk.internal.misc.InnocuousThread")
        || (group != null && group.getParent() == null && thread.isDaemon());
  }
}
