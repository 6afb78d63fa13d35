package io.muster.runtime.task;

import io.muster.runtime.control.Port;
import io.muster.runtime.control.Protocol;
import io.muster.runtime.control.Requests;
import io.muster.runtime.event.Failure;
import io.muster.runtime.event.Result;
import io.muster.runtime.event.Work;
import io.muster.runtime.settings.Setting;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The target's side of tasks: queues them for the workers and answers with their results. */
public final class Tasks implements Protocol {
  private static final Result WORKER_FAILED = Result.refused("the task's worker failed");

  private final Port port;
  private final Requests requests;
  private final Body body;
  private final Map<Long, Queued> unfinished = new HashMap<>();

  /** Decodes and runs a task on a worker, and catches what it throws. */
  public interface Body {
    Result run(byte[] task, List<Result> captured);
  }

  public Tasks(Port port, Requests requests, Body body) {
    this.port = port;
    this.requests = requests;
    this.body = body;
  }

  public void onSubmit(int origin, TaskMessage.Submit submit) {
    if (unfinished.size() >= port.scope().settings().number(Setting.MAX_PENDING)) {
      String why =
          "rank %d has %d tasks queued; await some, or raise %s"
              .formatted(port.rank(), unfinished.size(), Setting.MAX_PENDING.key());
      requests.reply(origin, submit.id(), Result.refused(why));
      return;
    }
    Queued task = new Queued(origin, submit);
    unfinished.put(key(origin, submit.id()), task);
    task.submit();
  }

  public void onCancel(int origin, TaskMessage.Cancel cancel) {
    Queued task = unfinished.get(key(origin, cancel.task()));
    if (task != null && task.claim()) {
      task.answer(Result.failed(Failure.of(Failure.Type.CANCELLED, "the task was cancelled")));
      requests.reply(origin, cancel.id(), Result.NULL);
    } else {
      requests.reply(origin, cancel.id(), Result.refused("the task has started"));
    }
  }

  /** A dead member's tasks still run: what they do here may matter to the living. */
  @Override
  public void onDeath(int rank) {}

  @Override
  public void onEnd(RuntimeException cause) {
    unfinished.values().forEach(Queued::claim);
    unfinished.clear();
  }

  private static long key(int origin, int id) {
    return (long) origin << 32 | (id & 0xffffffffL);
  }

  private final class Queued extends Work {
    private final int origin;
    private final TaskMessage.Submit submit;
    private boolean claimed;
    private Result result = WORKER_FAILED;

    Queued(int origin, TaskMessage.Submit submit) {
      super(port.scope());
      this.origin = origin;
      this.submit = submit;
    }

    /** Only the first claim wins, be it the worker's or a cancellation's. */
    synchronized boolean claim() {
      boolean first = !claimed;
      claimed = true;
      return first;
    }

    @Override
    public void run() {
      if (claim()) {
        result = body.run(submit.task(), submit.captured());
      }
    }

    @Override
    protected void onFinish() {
      answer(result);
    }

    void answer(Result answer) {
      if (unfinished.remove(key(origin, submit.id()), this)) {
        requests.reply(origin, submit.id(), answer);
      }
    }

    @Override
    public boolean isTask() {
      return true;
    }

    @Override
    public int priority() {
      return submit.priority();
    }
  }
}
