package io.muster.runtime.task;

import io.muster.runtime.control.Port;
import io.muster.runtime.control.Requests;
import io.muster.runtime.event.Driver;
import io.muster.runtime.event.Joins;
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
  private final Port port;
  private final Requests requests;
  private final int target;
  private final int priority;
  private int id;

  /** Both null once the task has left, so that a long chain does not keep its past alive. */
  private byte @Nullable [] task;

  private @Nullable List<Promise<?>> captured;

  public Submission(
      Port port,
      Requests requests,
      int target,
      int priority,
      byte[] task,
      List<Promise<?>> captured) {
    super(port.scope(), () -> WaitReason.of("a task on " + target, port.ids(List.of(target))));
    this.port = port;
    this.requests = requests;
    this.target = target;
    this.priority = priority;
    this.task = task;
    this.captured = captured;
  }

  /** Call it under the lock. */
  public void start(@Nullable Promise<?> after) {
    id = requests.open(target, this);
    List<Promise<?>> preconditions = new ArrayList<>(captured == null ? List.of() : captured);
    if (after != null) {
      preconditions.add(0, after);
    }
    if (preconditions.isEmpty()) {
      send(List.of());
      return;
    }
    Promise<?> ready = preconditions.size() == 1 ? preconditions.get(0) : Joins.all(preconditions);
    ready.then(port.scope(), () -> onReady(ready));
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
    if (task != null && !isSettled()) {
      port.sendControl(target, new TaskMessage.Submit(id, priority, task, values));
    }
    task = null;
    captured = null;
  }

  private void end(Outcome outcome) {
    task = null;
    captured = null;
    requests.settle(id, outcome);
  }

  @Override
  public boolean cancel() {
    Driver driver = port.scope().driver();
    driver.lock();
    try {
      if (isSettled()) {
        return false;
      }
      if (task != null) {
        end(Outcome.failed(new CancellationException("the task was cancelled")));
        return true;
      }
      Promise<Void> answer = new Promise<>(port.scope(), this::waitReason);
      port.sendControl(target, new TaskMessage.Cancel(requests.open(target, answer), id));
      driver.awaitUninterruptibly(answer);
      return !answer.hasFailed();
    } finally {
      driver.unlock();
    }
  }

  /** Encodes captured values that exist only as objects here, which takes user code. */
  private final class Encoding extends Work {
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
        failure = Outcome.thrownBy("copying the value of a captured event", thrown, scope());
      }
    }

    @Override
    protected void onFinish() {
      if (failure != null) {
        end(failure);
      } else {
        send(values);
      }
    }
  }
}
