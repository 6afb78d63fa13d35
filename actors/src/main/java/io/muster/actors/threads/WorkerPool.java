package io.muster.actors.threads;

import io.muster.runtime.event.Scope;
import io.muster.runtime.event.Work;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.settings.Settings;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decides which work runs next, and when another worker is needed. The worker actors call it to
 * take work. Guarded by the runtime's lock.
 *
 * <p>At most {@code limit} tasks run at once, and as many callbacks beside them. Work that is
 * waiting in a call of Muster does not count, so waiting tasks cannot use up the workers. Each
 * worker is busy, <em>looking</em> for work, or resting until the pool calls it.
 */
public final class WorkerPool {
  private final int limit;
  private final int maxWaiting;
  private final WorkQueue tasks = new WorkQueue();
  private final WorkQueue callbacks = new WorkQueue();
  private final ArrayDeque<Runnable> idle = new ArrayDeque<>();
  private final Set<Thread> busy = new HashSet<>();
  private Runnable startWorker = () -> {};
  private @Nullable Consumer<Work> afterClose;
  private long order;
  private int waiting;

  /** Workers that will look at the queues without being told: just called, or still polling. */
  private int looking;

  private record Entry(Work work, int priority, long order) {}

  private static final class WorkQueue {
    final PriorityQueue<Entry> queue =
        new PriorityQueue<>(
            Comparator.comparingInt(Entry::priority).reversed().thenComparingLong(Entry::order));
    int running;

    /** About how many in the queue are withdrawn. */
    int withdrawn;
  }

  public WorkerPool(Settings settings, int ranks) {
    int asked = settings.count(Setting.WORKERS);
    int cores = Runtime.getRuntime().availableProcessors();
    this.limit = asked > 0 ? asked : Math.max(2, Math.max(cores, ranks));
    this.maxWaiting = settings.count(Setting.MAX_WORKERS);
  }

  public void startWorkersBy(Runnable action) {
    startWorker = action;
  }

  /** The workers are leaving, so {@code elsewhere} gets whatever still comes. */
  public void close(Consumer<Work> elsewhere) {
    afterClose = elsewhere;
  }

  public void add(Work work) {
    if (afterClose != null) {
      afterClose.accept(work);
      return;
    }
    queueOf(work).queue.add(new Entry(work, work.priority(), order++));
    dispatch();
  }

  /** Sweeps out withdrawn work once it is half of its queue, which busy workers may never reach. */
  public void onWithdrawn(Work work) {
    WorkQueue kind = queueOf(work);
    if (++kind.withdrawn > kind.queue.size() / 2) {
      kind.withdrawn = 0;
      // In one pass, since other ranks withdraw their work without this lock.
      List<Work> swept = new ArrayList<>();
      kind.queue.removeIf(entry -> entry.work().isWithdrawn() && swept.add(entry.work()));
      // The work is finished later, because finishing it reports its outcome, and the caller may
      // still be in the middle of withdrawing it.
      work.scope().driver().post(() -> swept.forEach(Work::finish));
    }
  }

  public void onBlock(UserThread worker, boolean mayRefuse) {
    if (mayRefuse && waiting >= maxWaiting) {
      throw new IllegalStateException(
          "%s tasks of this JVM are waiting already; use preconditions instead, or raise %s"
              .formatted(waiting, Setting.MAX_WORKERS.key()));
    }
    waiting++;
    Objects.requireNonNull(worker.work()).onWait(1);
    queueOf(worker.work()).running--;
    dispatch();
  }

  public void onResume(UserThread worker) {
    waiting--;
    Objects.requireNonNull(worker.work()).onWait(-1);
    queueOf(worker.work()).running++;
  }

  private void dispatch() {
    while (looking < ready(tasks) + ready(callbacks)) {
      looking++;
      (idle.isEmpty() ? startWorker : idle.pop()).run();
    }
  }

  private int ready(WorkQueue kind) {
    return Math.max(0, Math.min(kind.queue.size(), limit - kind.running));
  }

  public boolean hasReady() {
    return ready(tasks) + ready(callbacks) > 0;
  }

  /** Tells whether a worker that has run out of work should poll a little before it rests. */
  public boolean wantsIdlePoller() {
    return looking == 1;
  }

  /** A worker that was looking takes work, if there is any. */
  public @Nullable Work take() {
    WorkQueue kind = ready(callbacks) > 0 ? callbacks : ready(tasks) > 0 ? tasks : null;
    if (kind == null) {
      return null;
    }
    looking--;
    kind.running++;
    busy.add(Thread.currentThread());
    return kind.queue.remove().work();
  }

  /** A worker has finished this work, and counts as looking again. */
  public void finish(Work work) {
    looking++;
    queueOf(work).running--;
    busy.remove(Thread.currentThread());
    work.finish();
  }

  /**
   * A worker has found no work. Returns true if it should rest until the pool runs {@code call}, or
   * false if enough workers are resting and it should end.
   */
  public boolean rest(Runnable call) {
    looking--;
    if (idle.size() >= 2 * limit) {
      return false;
    }
    idle.push(call);
    return true;
  }

  public boolean isIdle() {
    return busy.isEmpty() && tasks.queue.isEmpty() && callbacks.queue.isEmpty();
  }

  /** Interrupts the work that is running, whose runs have ended without it. */
  public void interrupt() {
    busy.forEach(Thread::interrupt);
  }

  /** Interrupts the work that is running for one rank in one run. */
  public void interrupt(Scope scope) {
    busy.stream()
        .filter(worker -> ((UserThread) worker).scope() == scope)
        .forEach(Thread::interrupt);
  }

  private WorkQueue queueOf(@Nullable Work work) {
    return work != null && work.isTask() ? tasks : callbacks;
  }
}
