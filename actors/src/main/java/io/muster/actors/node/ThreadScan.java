package io.muster.actors.node;

import io.muster.actors.threads.UserThread;
import io.muster.actors.threads.UserThreads;
import io.muster.runtime.event.Driver;
import io.muster.runtime.event.Scope;
import io.muster.runtime.termination.OtherThreads;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;

/**
 * Helps the deadlock detector: tells whether any thread that is not waiting in Muster might yet
 * make a call. A scan takes a tenth of a second, so never run one under the lock.
 *
 * <p>One look at the threads proves nothing. Two that hand work back and forth can both seem to
 * wait, since a thread that has been woken keeps its state until it gets a core. So a thread counts
 * as idle only if it waits, and has begun no new wait while the scan watched it.
 */
final class ThreadScan {
  /** Threads of Muster, and of the JDK and of tools outside its root group, which make no calls. */
  private static final List<String> HARMLESS_NAMES =
      List.of("muster-", "DestroyJavaVM", "JFR ", "Monitor Ctrl-Break");

  /** The scan watches in several naps, so that a pause of the whole JVM uses up only one. */
  private static final int NAPS = 10;

  private static final long NAP_NANOS = 10_000_000;

  private ThreadScan() {}

  /**
   * Returns a fresh thread id. Ids only grow, so any thread with a higher id was made after this
   * call.
   */
  static long mark() {
    return new Thread(null, () -> {}, "muster-mark", 0, false).getId();
  }

  static OtherThreads otherThreads(long mark) {
    OtherThreads found = scan(ThreadScan::mayMatter, mark);
    return found == OtherThreads.NONE && ForkJoinPool.commonPool().hasQueuedSubmissions()
        ? OtherThreads.OLDER_THREAD
        : found;
  }

  /** Looks only at the threads that run programs and tasks in one node, as the strict mode does. */
  static OtherThreads threadsOf(Driver node) {
    return scan(
        thread -> {
          Scope scope = thread instanceof UserThread user ? user.scope() : null;
          return scope != null && scope.driver().root == node;
        },
        Long.MAX_VALUE);
  }

  private static OtherThreads scan(Predicate<Thread> watched, long mark) {
    Map<Thread, Long> before = waitCounts(watched);
    for (int nap = 0; nap < NAPS; nap++) {
      LockSupport.parkNanos(NAP_NANOS);
    }
    Map<Thread, Long> after = waitCounts(watched);
    // A thread that has ended meanwhile may have woken or started another.
    before.keySet().forEach(thread -> after.putIfAbsent(thread, -1L));

    OtherThreads found = OtherThreads.NONE;
    for (Map.Entry<Thread, Long> entry : after.entrySet()) {
      Thread thread = entry.getKey();
      boolean young = thread.getId() > mark && !(thread instanceof UserThread);
      // Reading a stack stops the JVM for a moment, so it is done only if the answer can change.
      if (young || found == OtherThreads.NONE) {
        boolean ran = !entry.getValue().equals(before.get(thread));
        if ((ran && !JdkThreads.isOwn(thread)) || mightAct(thread)) {
          if (young) {
            return OtherThreads.PROGRAM_THREAD;
          }
          found = OtherThreads.OLDER_THREAD;
        }
      }
    }
    return found;
  }

  /** Returns how often each watched thread has begun to wait. */
  private static Map<Thread, Long> waitCounts(Predicate<Thread> watched) {
    List<Thread> threads = Arrays.stream(allThreads()).filter(watched).toList();
    ThreadInfo[] infos =
        ManagementFactory.getThreadMXBean()
            .getThreadInfo(threads.stream().mapToLong(Thread::getId).toArray());
    Map<Thread, Long> counts = new HashMap<>();
    for (int i = 0; i < infos.length; i++) {
      counts.put(threads.get(i), infos[i] == null ? -1 : infos[i].getWaitedCount());
    }
    return counts;
  }

  private static Thread[] allThreads() {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    for (int room = 2 * root.activeCount(); ; room *= 2) {
      Thread[] threads = new Thread[room];
      int count = root.enumerate(threads);
      if (count < room) {
        return Arrays.copyOf(threads, count);
      }
    }
  }

  private static boolean mayMatter(Thread thread) {
    // A thread that works for another run or job matters too, since it may share objects with this
    // run.
    return thread instanceof UserThread user
        ? user.scope() != null
        : thread.getName().equals(UserThreads.CALLBACK_NAME)
            || HARMLESS_NAMES.stream().noneMatch(thread.getName()::startsWith);
  }

  /** A thread that waits without a time limit acts only if another wakes it. */
  private static boolean mightAct(Thread thread) {
    Thread.State state = thread.getState();
    if (state == Thread.State.WAITING || state == Thread.State.TERMINATED) {
      return false;
    } else if (thread instanceof UserThread) {
      return true;
    }
    StackTraceElement[] stack = thread.getStackTrace();
    return JdkThreads.isOwn(thread) ? isAboutToWakeAnother(stack) : !isIdle(stack);
  }

  /**
   * Recognizes the JDK's threads that will wake another: the timer of a sleeping virtual thread,
   * and the thread that waits for a child process.
   */
  private static boolean isAboutToWakeAnother(StackTraceElement[] stack) {
    return Arrays.stream(stack)
        .map(StackTraceElement::getClassName)
        .anyMatch(
            type ->
                type.endsWith("DelayedWorkQueue") || type.equals("java.lang.ProcessHandleImpl"));
  }

  /** Recognizes a pool's thread that has nothing to do. */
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
