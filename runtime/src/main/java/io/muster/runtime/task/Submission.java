package io.muster.runtime.task;

import io.muster.MusterException;
import io.muster.TaskFailedException;
import io.muster.runtime.control.Port;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.event.Joins;
import io.muster.runtime.event.OutOfHeapException;
import io.muster.runtime.event.Outcome;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.Result;
import io.muster.runtime.event.Scope;
import io.muster.runtime.event.WaitReason;
import io.muster.runtime.event.Work;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** The origin's side of one task, and its event. The task stays here until it is ready to run. */
public final class Submission<T> extends Promise<T> {
  /** About what it takes to queue a task, beside its values. */
  private static final int OVERHEAD_BYTES = 256;

  private final Submissions submissions;
  private final Port port;
  private final int target;
  private final int priority;
  private int id;

  /** All null once the task is ready or over, so that a long chain does not keep its past alive. */
  private @Nullable Pieces task;

  private @Nullable List<Promise<?>> captured;
  private @Nullable Runnable detach;

  Submission(
      Submissions submissions, int target, int priority, Pieces task, List<Promise<?>> captured) {
    super(
        submissions.port.scope(),
        () -> WaitReason.of("a task on " + target, submissions.port.ids(List.of(target))));
    this.submissions = submissions;
    this.port = submissions.port;
    this.target = target;
    this.priority = priority;
    this.task = task;
    this.captured = captured;
  }

  /** Call it under the lock. */
  public void start(@Nullable Promise<?> after) {
    id = submissions.requests.open(target, this);
    if (captured == null) {
      return;
    }
    List<Promise<?>> preconditions = new ArrayList<>(captured);
    if (after != null) {
      preconditions.add(0, after);
    }
    if (preconditions.isEmpty()) {
      send(List.of());
    } else if (preconditions.size() == 1) {
      Promise<?> ready = preconditions.get(0);
      detach = ready.then(port.scope(), () -> onReady(ready));
    } else {
      Promise<?> ready = Joins.all(preconditions);
      Runnable forget = ready.then(port.scope(), () -> onReady(ready));
      detach =
          () -> {
            forget.run();
            ready.cancel();
          };
    }
  }

  private void onReady(Promise<?> ready) {
    List<Promise<?>> inputs = captured;
    if (inputs == null) {
      return;
    }
    if (ready.hasFailed()) {
      end(ready.settledOutcome());
      return;
    }
    List<Result> values = new ArrayList<>();
    for (Promise<?> input : inputs) {
      Result wire = input.home() == port.scope() ? input.settledOutcome().wire() : null;
      if (wire == null) {
        new Encoding(port.scope(), inputs).submit();
        return;
      }
      values.add(wire);
    }
    send(values);
  }

  private void send(List<Result> values) {
    Pieces body = task;
    if (body == null) {
      return;
    }
    letGo();
    long charge = OVERHEAD_BYTES + (long) body.length();
    for (Result value : values) {
      charge += value.footprint();
    }
    if (charge > Pieces.MAX_BYTES) {
      String why = "a task and its captured values come to %d bytes, and the limit is 2 GiB";
      end(Outcome.failed(new MusterException(why.formatted(charge))));
    } else {
      submissions.send(
          target, new TaskMessage.Submit(id, priority, charge, Result.of(body), values));
    }
  }

  private void end(Outcome outcome) {
    submissions.requests.settle(id, outcome);
  }

  /** Only its request settles it, under the lock. */
  @Override
  protected void onSet() {
    if (detach != null) {
      detach.run();
    }
    letGo();
  }

  private void letGo() {
    task = null;
    captured = null;
    detach = null;
  }

  /** A task that lacked heap has failed as a task, be it for its code or for its values. */
  @Override
  protected T value() {
    try {
      return super.value();
    } catch (MusterException e) {
      if (e.getCause() instanceof OutOfMemoryError
          && (e instanceof OutOfHeapException || e.getClass() == MusterException.class)) {
        throw new TaskFailedException(String.valueOf(e.getMessage()), e.getCause());
      }
      throw e;
    }
  }

  @Override
  public boolean cancel() {
    return port.scope().driver().lockedGet(this::tryCancel);
  }

  private boolean tryCancel() {
    if (isSettled()) {
      return false;
    }
    if (task != null || submissions.withdraw(target, id)) {
      end(Outcome.failed(new CancellationException("the task was cancelled")));
      return true;
    }
    Promise<Void> answer = new Promise<>(port.scope(), this::waitReason);
    port.sendControl(target, new TaskMessage.Cancel(submissions.requests.open(target, answer), id));
    port.scope().driver().awaitUninterruptibly(answer);
    return !answer.hasFailed();
  }

  /** Encodes captured values that exist only as objects here, which takes user code. */
  private final class Encoding extends Work {
    private static final String WHAT = "copying the value of a captured event";

    private final List<Promise<?>> inputs;
    private final List<Result> values = new ArrayList<>();
    private @Nullable Outcome failure;

    Encoding(Scope scope, List<Promise<?>> inputs) {
      super(scope);
      this.inputs = inputs;
    }

    @Override
    public void run() {
      try {
        inputs.forEach(input -> values.add(Result.encode(scope(), input.valueForCopy())));
      } catch (Throwable thrown) {
        values.clear();
        failure = Outcome.thrownBy(WHAT, thrown, scope());
      }
    }

    @Override
    protected void onFinish() {
      if (values.size() == inputs.size()) {
        send(values);
      } else {
        end(failure != null ? failure : Outcome.failed(new TaskFailedException(WHAT + " failed")));
      }
    }
  }
}
