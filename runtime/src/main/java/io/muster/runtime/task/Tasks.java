package io.muster.runtime.task;

import io.muster.runtime.control.Port;
import io.muster.runtime.control.Protocol;
import io.muster.runtime.control.Requests;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.event.Failure;
import io.muster.runtime.event.Result;
import io.muster.runtime.event.Work;
import io.muster.runtime.settings.Setting;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The target's side of tasks: queues them for the workers and answers with their results. */
public final class Tasks implements Protocol {
  private static final Result WORKER_FAILED = Result.refused("the task's worker failed");
  private static final Result CANCELLED =
      Result.failed(Failure.of(Failure.Type.CANCELLED, "the task was cancelled"));

  private final Port port;
  private final Requests requests;
  private final Body body;
  private final long limitBytes;
  private final Map<Long, Queued> unfinished = new HashMap<>();
  private final Map<Integer, Submitter> submitters = new HashMap<>();

  /** Decodes and runs a task on a worker, and catches what it throws. */
  public interface Body {
    Result run(Pieces task, List<Result> captured);
  }

  public Tasks(Port port, Requests requests, Body body) {
    this.port = port;
    this.requests = requests;
    this.body = body;
    this.limitBytes = port.scope().settings().number(Setting.QUEUE_BYTES);
  }

  public void onSubmit(int origin, TaskMessage.Submit submit) {
    Submitter submitter = submitters.computeIfAbsent(origin, Submitter::new);
    Result refusal = refusalOf(submit);
    if (refusal != null) {
      submitter.refund(submit.charge());
      submitter.reply(submit.id(), refusal);
      return;
    }
    Queued task = new Queued(submitter, submit);
    unfinished.put(key(origin, submit.id()), task);
    task.submit();
  }

  private @Nullable Result refusalOf(TaskMessage.Submit submit) {
    if (unfinished.size() >= port.scope().settings().number(Setting.MAX_PENDING)) {
      return Result.refused(
          "rank %d has %d tasks queued; await some, or raise %s"
              .formatted(port.rank(), unfinished.size(), Setting.MAX_PENDING.key()));
    }
    // The origin sends only values, so a failure is one that did not fit the heap here.
    for (Result value : submit.captured()) {
      if (value.failure() != null) {
        return value;
      }
    }
    return submit.task().failure() != null ? submit.task() : null;
  }

  public void onCancel(int origin, TaskMessage.Cancel cancel) {
    Queued task = unfinished.get(key(origin, cancel.task()));
    if (task != null && task.cancel()) {
      task.answer(CANCELLED);
      requests.reply(origin, cancel.id(), Result.NULL);
    } else {
      requests.reply(origin, cancel.id(), Result.refused("the task has started"));
    }
  }

  /** A dead member's tasks still run: what they do here may matter to the living. */
  @Override
  public void onDeath(int rank) {
    Submitter submitter = submitters.get(rank);
    if (submitter != null) {
      submitter.resumeOne();
    }
  }

  @Override
  public void onEnd(RuntimeException cause) {
    List<Queued> tasks = List.copyOf(unfinished.values());
    unfinished.clear();
    submitters.clear();
    tasks.forEach(Queued::cancel);
  }

  private static long key(int origin, int id) {
    return (long) origin << 32 | (id & 0xffffffffL);
  }

  /**
   * One origin's account. While it does not take its results, its tasks are set aside instead of
   * started. Each result that leaves queues one of them again, and so does each task that starts,
   * so that none is left behind one that waits for it.
   */
  private final class Submitter {
    final int rank;
    final Set<Queued> setAside = new LinkedHashSet<>();
    private long owedBytes;
    private long unsentBytes;

    Submitter(int rank) {
      this.rank = rank;
    }

    void refund(long charge) {
      owedBytes += charge;
      if (owedBytes >= limitBytes / 4) {
        TaskMessage.Credit credit = new TaskMessage.Credit(owedBytes);
        owedBytes = 0;
        port.sendControl(rank, credit);
      }
    }

    void reply(int id, Result result) {
      long bytes = result.footprint();
      unsentBytes += bytes;
      port.sendControl(
          rank,
          new Requests.Reply(id, result),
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
    private final Submitter submitter;
    private final int id;
    private final int priority;
    private long charge;

    /** Null once it is claimed. */
    private TaskMessage.@Nullable Submit submit;

    private boolean postponed;
    private Result result = WORKER_FAILED;

    Queued(Submitter submitter, TaskMessage.Submit submit) {
      super(port.scope());
      this.submitter = submitter;
      this.id = submit.id();
      this.priority = submit.priority();
      this.charge = submit.charge();
      this.submit = submit;
    }

    /** Only the first claim gets the task, be it the worker's or a cancellation's. */
    private synchronized TaskMessage.@Nullable Submit claim() {
      TaskMessage.Submit claimed = submit;
      submit = null;
      return claimed;
    }

    boolean cancel() {
      boolean first = claim() != null;
      if (first && !submitter.setAside.remove(this)) {
        withdraw();
      }
      return first;
    }

    @Override
    public void onStart() {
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
      TaskMessage.Submit claimed = postponed ? null : claim();
      if (claimed != null) {
        result = body.run(Objects.requireNonNull(claimed.task().value()), claimed.captured());
      }
    }

    @Override
    protected void onFinish() {
      if (postponed && !isWithdrawn()) {
        submitter.setAside.add(this);
        submitter.resumeOne();
      } else {
        answer(result);
      }
    }

    void answer(Result answer) {
      if (unfinished.remove(key(submitter.rank, id), this)) {
        refund();
        submitter.reply(id, answer);
      }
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
