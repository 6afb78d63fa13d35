package io.muster.actors.node;

import io.muster.actors.driver.LinkDriver;
import io.muster.actors.worker.UserThread;
import io.muster.runtime.run.Doubt;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;

/** Reads threads' stacks: where a rank's own code stands, and whether any other might yet act. */
final class Bystanders {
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

  private static final List<String> NOT_USER_CODE =
      List.of(
          "java.",
          "jdk.",
          "sun.",
          "scala.",
          "org.apache.pekko.",
          "io.muster.runtime.",
          "io.muster.actors.",
          "io.muster.Resilient");

  private Bystanders() {}

  /** Thread ids only grow, so a fresh one tells later threads from earlier ones. */
  static long mark() {
    return new Thread(null, () -> {}, "muster-mark", 0, false).getId();
  }

  static Doubt doubt(long mark) {
    Doubt doubt =
        ForkJoinPool.commonPool().hasQueuedSubmissions() ? Doubt.OLDER_THREAD : Doubt.NONE;
    for (Map.Entry<Thread, StackTraceElement[]> entry : Thread.getAllStackTraces().entrySet()) {
      Thread thread = entry.getKey();
      if (mightAct(thread, entry.getValue())) {
        if (thread.getId() > mark && !(thread instanceof UserThread)) {
          return Doubt.PROGRAM_THREAD;
        }
        doubt = Doubt.OLDER_THREAD;
      }
    }
    return doubt;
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
                frame.getClassName().equals(LinkDriver.class.getName())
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

  static String lineOf(Thread thread) {
    return Arrays.stream(thread.getStackTrace())
        .filter(frame -> NOT_USER_CODE.stream().noneMatch(frame.getClassName()::startsWith))
        .findFirst()
        .map(
            frame ->
                new StackTraceElement(
                        frame.getClassName(),
                        frame.getMethodName(),
                        frame.getFileName(),
                        frame.getLineNumber())
                    .toString())
        .orElse("");
  }
}
