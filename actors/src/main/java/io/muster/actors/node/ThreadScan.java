package io.muster.actors.node;

import io.muster.actors.progress.ProgressEngine;
import io.muster.actors.threads.UserThread;
import io.muster.runtime.event.Driver;
import io.muster.runtime.event.Scope;
import io.muster.runtime.termination.OtherThreads;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;

/** Reads threads' stacks to tell whether any that does not wait in Muster might yet make a call. */
final class ThreadScan {
  /** Threads of Muster, and of the JDK and of tools outside its root group, which make no calls. */
  private static final List<String> HARMLESS_NAMES =
      List.of("muster-", "DestroyJavaVM", "JFR ", "Monitor Ctrl-Break");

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

  /** Looks only at the threads that run programs and tasks in one node, as the strict mode does. */
  static OtherThreads threadsOf(Driver node) {
    for (Map.Entry<Thread, StackTraceElement[]> entry : Thread.getAllStackTraces().entrySet()) {
      Scope scope = entry.getKey() instanceof UserThread user ? user.scope() : null;
      if (scope != null
          && scope.driver().root == node
          && mightAct(entry.getKey(), entry.getValue())) {
        return OtherThreads.OLDER_THREAD;
      }
    }
    return OtherThreads.NONE;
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
    if (JdkThreads.isOwn(thread)) {
      return isAboutToWakeAnother(stack);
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

  /** Tells the JDK's timer for a sleeping virtual thread, or its wait for a child process. */
  private static boolean isAboutToWakeAnother(StackTraceElement[] stack) {
    return Arrays.stream(stack)
        .map(StackTraceElement::getClassName)
        .anyMatch(
            type ->
                type.endsWith("DelayedWorkQueue") || type.equals("java.lang.ProcessHandleImpl"));
  }

  /** Tells a pool's thread with nothing to do. */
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
        return false;
      }
    }
    return false;
  }
}
