package io.muster.runtime.task;

import io.muster.runtime.control.Port;
import io.muster.runtime.control.Protocol;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.event.Result;
import io.muster.runtime.event.Work;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.task.TaskMessage.Placement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The target's side of tasks. It queues each task for the workers, and answers the origin once,
 * with the result or with the news that the task was dropped. {@link Inputs} finds a task's
 * captured values, and {@link Slots} decides whether this member is free for a farm's task.
 *
 * <p>Guarded by the lock. Only a task's own code runs without it, on a worker.
 */
public final class Tasks implements Protocol {
  private static final Result WORKER_FAILED = Result.refused("the task's worker failed");

  private final Port port;
  private final Host host;
  private final KeptValues kept;
  private final Inputs inputs;
  private final Slots slots;
  private final long limitBytes;
  private final long maxUnfinished;
  private final Int2ObjectHashMap<Submitter> submitters = new Int2ObjectHashMap<>();
  private int unfinished;

  /** The farms' tasks that wait for {@link #onProgramBegun}; null after that. */
  private @Nullable List<Queued> early = new ArrayList<>(0);

  /** The rank on which the tasks run. */
  public interface Host {
    /** Decodes and runs a task on a worker, and catches what it throws. */
    Result run(Pieces task, List<Result> captured);

    /** Returns how many tasks keep this member's part of its machine busy. */
    int share();

    /**
     * Returns the set of the rank's running tasks. This protocol adds each of its tasks while the
     * task runs.
     */
    Set<Work> running();
  }

  public Tasks(Port port, KeptValues kept, Host host) {
    this.port = port;
    this.host = host;
    this.kept = kept;
    this.inputs = new Inputs(port, kept);
    this.slots = new Slots(port, host::share);
    this.limitBytes = port.scope().settings().number(Setting.QUEUE_BYTES);
    this.maxUnfinished = port.scope().settings().number(Setting.MAX_PENDING);
  }

  public void onMessage(int origin, TaskMessage.ToTarget message) {
    if (message instanceof TaskMessage.Submit submit) {
      onSubmit(origin, submit);
    } else if (message instanceof TaskMessage.Cancel cancel) {
      onCancel(origin, cancel);
    } else if (message instanceof TaskMessage.Value value) {
      inputs.onValue(origin, value);
    } else {
      slots.onPass(origin);
    }
    slots.offer();
  }

  private void onSubmit(int origin, TaskMessage.Submit submit) {
    Submitter submitter = submitters.get(origin);
    if (submitter == null) {
      submitter = new Submitter(origin);
      submitters.put(origin, submitter);
    }
    if (submit.placement() != Placement.NAMED && !slots.admits(origin, submit.placement())) {
      port.sendControl(origin, new TaskMessage.Declined(submit.id()));
    } else {
      Queued task = new Queued(submitter, submit);
      submitter.tasks.put(submit.id(), task);
      slots.occupy(task.places);
      if (unfinished++ < maxUnfinished) {
        inputs.gather(origin, submit, task::onInputs);
      } else {
        task.answer(
            Result.refused(
                "rank %s has %s tasks queued; await some, or raise %s"
                    .formatted(port.rank(), maxUnfinished, Setting.MAX_PENDING.key())));
      }
    }
    // Keep the new values last, or they could push out older values that this task needs.
    inputs.keep(origin, submit);
  }

  /**
   * Ignores an unknown task. That task has been answered already, and the answer ends the origin's
   * wait.
   */
  private void onCancel(int origin, TaskMessage.Cancel cancel) {
    Submitter submitter = submitters.get(origin);
    Queued task = submitter == null ? null : submitter.tasks.get(cancel.id());
    if (task == null) {
      return;
    }
    if (task.cancel()) {
      task.leave();
      port.sendControl(origin, new TaskMessage.Declined(task.id));
    } else if (cancel.interrupt()) {
      task.interrupt();
    } else {
      port.sendControl(origin, new TaskMessage.Started(task.id));
    }
  }

  /**
   * Lets the farms' tasks start. It is called once the rank's program has returned or communicated,
   * or has had time to. The caller needs only the rank's lock.
   *
   * <p>The tasks wait for this because a rank that dies before its program has returned fails the
   * run. If a program returns at once, a task that kills the rank must not get there first.
   */
  public void onProgramBegun() {
    List<Queued> due = early;
    if (due != null) {
      early = null;
      due.forEach(Queued::submit);
    }
  }

  /**
   * A dead origin's tasks still run if their values are here, since their effects may matter to the
   * other members.
   */
  @Override
  public void onDeath(int rank) {
    inputs.onDeath(rank);
    slots.onDeath(rank);
    Submitter submitter = submitters.get(rank);
    if (submitter != null) {
      for (Queued task : submitter.inOrder()) {
        if (task.values == null && task.cancel()) {
          task.leave();
        }
      }
      submitter.resumeOne();
    }
    slots.offer();
  }

  @Override
  public void onEnd(RuntimeException cause) {
    inputs.onEnd();
    slots.onEnd();
    for (Submitter submitter : submitters.values()) {
      List<Queued> tasks = submitter.inOrder();
      submitter.tasks.clear();
      tasks.forEach(Queued::cancel);
    }
    submitters.clear();
  }

  /**
   * The tasks and the credit of one origin. While too many results wait to be sent to that origin,
   * its tasks are set aside instead of started. Each result that leaves queues one such task again.
   * So does each task that starts, because the running task may wait for one that was set aside.
   */
  private final class Submitter {
    final int rank;
    final Long2ObjectHashMap<Queued> tasks = new Long2ObjectHashMap<>();
    final Set<Queued> setAside = new LinkedHashSet<>();
    private long owedBytes;
    private long unsentBytes;

    Submitter(int rank) {
      this.rank = rank;
    }

    List<Queued> inOrder() {
      List<Queued> all = new ArrayList<>(tasks.size());
      tasks.forEachLong((id, task) -> all.add(task));
      all.sort(Comparator.comparingLong(task -> task.id));
      return all;
    }

    void refund(long charge) {
      owedBytes += charge;
      if (owedBytes >= limitBytes / 4) {
        TaskMessage.Credit credit = new TaskMessage.Credit(owedBytes);
        owedBytes = 0;
        port.sendControl(rank, credit);
      }
    }

    void reply(long id, Result result) {
      if (rank != port.rank() && !port.isFailed(rank)) {
        kept.keep(rank, id, result);
      }
      long bytes = result.footprint();
      unsentBytes += bytes;
      port.sendControl(
          rank,
          new TaskMessage.Done(id, result, slots.takeFor(rank)),
          () -> {
            unsentBytes -= bytes;
            resumeOne();
          });
    }

    boolean isBehind() {
      return unsentBytes >= limitBytes && !port.isFailed(rank);
    }

    void resumeOne() {
      if (!setAside.isEmpty() && !isBehind()) {
        Queued next = setAside.iterator().next();
        setAside.remove(next);
        next.submit();
      }
    }
  }

  private final class Queued extends Work {
    final long id;

    /**
     * How many of this member's places the task takes. A suspect takes them all, so that no other
     * task is blamed if the suspect kills this rank too.
     */
    final int places;

    private final Submitter submitter;
    private final int priority;
    private final boolean ofFarm;
    private long charge;

    /** The encoded task. Null once a worker or a cancellation has claimed it. */
    private @Nullable Result task;

    /** The captured values. Null until all of them are here. */
    @Nullable List<Result> values;

    private boolean postponed;
    private int waits;
    private Result result = WORKER_FAILED;

    /** Set while the task's code runs. It changes only under this object's monitor. */
    private volatile @Nullable Thread thread;

    private volatile boolean interrupted;

    Queued(Submitter submitter, TaskMessage.Submit submit) {
      super(port.scope());
      this.submitter = submitter;
      this.id = submit.id();
      this.places = submit.suspect() ? slots.share() : 1;
      this.priority = submit.priority();
      this.ofFarm = submit.placement() != Placement.NAMED;
      this.charge = submit.charge();
      this.task = submit.task();
    }

    void onInputs(List<Result> found) {
      Result body = task;
      if (body == null) {
        return;
      }
      // The origin sends only values, so a failure here means that a value did not fit this heap.
      Result refusal = body.failure() != null ? body : null;
      for (int i = found.size() - 1; i >= 0; i--) {
        refusal = found.get(i).failure() != null ? found.get(i) : refusal;
      }
      if (refusal != null) {
        answer(refusal);
        return;
      }
      values = found;
      if (ofFarm && early != null) {
        early.add(this);
      } else {
        submit();
      }
    }

    /**
     * Returns the task to the first caller, and null to all later ones. A worker passes its thread,
     * and a cancellation passes null.
     */
    private synchronized @Nullable Result claim(@Nullable Thread worker) {
      Result claimed = task;
      if (claimed != null) {
        task = null;
        thread = worker;
      }
      return claimed;
    }

    /** Drops the task unless it has started, and tells whether it did. */
    boolean cancel() {
      if (claim(null) == null) {
        return false;
      }
      if (values != null
          && !submitter.setAside.remove(this)
          && (early == null || !early.remove(this))) {
        withdraw();
      }
      values = null;
      return true;
    }

    /**
     * Interrupts the task's code. The monitor keeps the interrupt from reaching the worker after
     * the task has ended.
     */
    synchronized void interrupt() {
      interrupted = true;
      if (thread != null) {
        thread.interrupt();
      }
    }

    @Override
    public void onStart() {
      host.running().add(this);
      postponed = submitter.isBehind();
      if (!postponed && !isWithdrawn()) {
        refund();
        submitter.resumeOne();
      }
    }

    private void refund() {
      submitter.refund(charge);
      charge = 0;
    }

    @Override
    public void run() {
      Result claimed = postponed ? null : claim(Thread.currentThread());
      if (claimed != null) {
        try {
          result =
              host.run(Objects.requireNonNull(claimed.value()), Objects.requireNonNull(values));
        } finally {
          synchronized (this) {
            thread = null;
          }
        }
      }
    }

    @Override
    public void onWait(int change) {
      boolean waited = waits > 0;
      waits += change;
      if (waited != (waits > 0)) {
        slots.occupy(waited ? places : -places);
        if (!waited && slots.isAsked()) {
          scope().driver().post(slots::offer);
        }
      }
    }

    @Override
    protected void onFinish() {
      host.running().remove(this);
      if (postponed && !isWithdrawn()) {
        submitter.setAside.add(this);
        submitter.resumeOne();
      } else {
        answer(interrupted ? Result.NULL : result);
        slots.offer();
      }
    }

    void answer(Result answer) {
      if (leave()) {
        submitter.reply(id, answer);
      }
    }

    /** Unregisters the task and frees its places. Returns false if that was done before. */
    boolean leave() {
      if (submitter.tasks.get(id) != this) {
        return false;
      }
      submitter.tasks.remove(id);
      unfinished--;
      slots.occupy(-places);
      refund();
      return true;
    }

    @Override
    public @Nullable Thread thread() {
      return thread;
    }

    @Override
    public boolean isTask() {
      return true;
    }

    @Override
    public int priority() {
      return priority;
    }
  }
}
