package io.muster.actors.node;

import io.muster.actors.progress.ProgressEngine;
import io.muster.actors.threads.UserThread;
import io.muster.runtime.termination.OtherThreads;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;

/** Reads threads' stacks to tell whether any that does not wait in Muster might yet make a call. */
final class ThreadScan {
  /** Threads of the JVM, of Muster and of test runners, which never make a program's calls. */
  private static final List<String> HARMLESS_NAMES =
      List.of(
          "muster-",
          "Reference Handler",
          "Finalizer",
          "Signal Dispatcher",
          "Notification Thread",
          "Common-Cleaner",
          "Cleaner-",
          "Attach Listener",
          "DestroyJavaVM",
          "JFR ",
          "JDWP ",
          "Monitor Ctrl-Break",
          "surefire-",
          "junit-");

  private ThreadScan() {}

  /** Thread ids only grow, so a fresh one tells later threads from earlier ones. */
  static long mark() {
    return new Thread(null, () -> {}, "muster-mark", 0, false).getId();
  }

  static OtherThreads otherThreads(long mark) {
    OtherThreads otherThreads =
        ForkJoinPool.commonPool().hasQueuedSubmissions()
            ? OtherThreads.OLDER_THREAD
            : OtherThreads.NONE;
    for (Map.Entry<Thread, StackTraceElement[]> entry : Thread.getAllStackTraces().entrySet()) {
      Thread thread = entry.getKey();
      if (mightAct(thread, entry.getValue())) {
        if (thread.getId() > mark && !(thread instanceof UserThread)) {
          return OtherThreads.PROGRAM_THREAD;
        }
        otherThreads = OtherThreads.OLDER_THREAD;
      }
    }
    return otherThreads;
  }

  /** A thread that waits without a time limit acts only if another wakes it. */
  private static boolean mightAct(Thread thread, StackTraceElement[] stack) {
    Thread.State state = thread.getState();
    if ((state == Thread.State.WAITING && !isAtTheLock(stack))
        || state == Thread.State.TERMINATED
        || thread == Thread.currentThread()) {
      return false;
    }
    if (thread instanceof UserThread user) {
      // It runs for another run or job, whose code may share objects with this one's.
      return user.scope() != null;
    }
    return HARMLESS_NAMES.stream().noneMatch(thread.getName()::startsWith) && !isIdle(stack);
  }

  /** The thread that reads the stacks holds the runtime's lock, and is about to free it. */
  private static boolean isAtTheLock(StackTraceElement[] stack) {
    return Arrays.stream(stack)
        .anyMatch(
            frame ->
                frame.getClassName().equals(ProgressEngine.class.getName())
                    && frame.getMethodName().equals("lock"));
  }

  /** Tells a pool's thread with nothing to do, or a test runner's that waits for the test. */
  private static boolean isIdle(StackTraceElement[] stack) {
    for (StackTraceElement frame : stack) {
      String type = frame.getClassName();
      String method = frame.getMethodName();
      if (type.endsWith("DelayedWorkQueue")) {
        return false;
      }
      if ((type.endsWith(".ThreadPoolExecutor") && method.equals("getTask"))
          || (type.endsWith(".ForkJoinPool") && method.equals("awaitWork"))) {
        return true;
      }
      if (!type.startsWith("java.") && !type.startsWith("jdk.")) {
        return type.startsWith("org.junit.");
      }
    }
    return false;
  }
}
