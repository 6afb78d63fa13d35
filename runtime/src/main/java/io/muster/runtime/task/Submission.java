package io.muster.runtime.task;

import io.muster.MusterException;
import io.muster.TaskFailedException;
import io.muster.runtime.control.Port;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.event.OutOfHeapException;
import io.muster.runtime.event.Outcome;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.Result;
import io.muster.runtime.event.WaitReason;
import io.muster.runtime.event.Work;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * The origin's side of one task, and also the task's event. It waits for the task's preconditions,
 * and then asks {@link Submissions} to place the task. It is guarded by the lock, and is settled
 * only under the lock.
 */
public final class Submission<T> extends Promise<T> {
  /**
   * As {@link #target}, any member may run the task. As {@link #sentTo}, no member has the task.
   */
  public static final int NO_RANK = -1;

  /** About how much memory a queued task takes, beside its values. */
  private static final int OVERHEAD_BYTES = 256;

  final int target;
  final int priority;
  private final Submissions submissions;
  private final Port port;
  long id;

  /** The member that the task has been sent to, until that member answers or dies. */
  int sentTo = NO_RANK;

  /** The members that have died while they had this task. */
  Set<Integer> killed = Set.of();

  /** How much memory this task takes, without its captured values. */
  final long ownBytes;

  // Each field is cleared after its last use, so a long chain of tasks does not keep earlier ones.
  private @Nullable Result task;
  private List<Promise<?>> captured;
  private List<Promise<?>> preconditions = List.of();
  private @Nullable Runnable detach;
  private List<Result> values = List.of();

  /** The index of the first precondition that is not known to be done. */
  private int awaited;

  /**
   * Set while a thread waits for the target to drop the task. This promise fails if the target does
   * not drop it.
   */
  private @Nullable Promise<Void> cancellation;

  Submission(
      Submissions submissions, int target, int priority, Pieces task, List<Promise<?>> captured) {
    super(submissions.port.scope(), () -> WaitReason.of("a task", List.of()));
    this.submissions = submissions;
    this.port = submissions.port;
    this.target = target;
    this.priority = priority;
    this.ownBytes = OVERHEAD_BYTES + (long) task.length();
    this.task = Result.of(task);
    this.captured = captured;
  }

  /** Starts to wait for the captured events, and for {@code after}. Call it under the lock. */
  public void start(@Nullable Promise<?> after) {
    submissions.open(this);
    preconditions = captured;
    if (after != null) {
      preconditions = new ArrayList<>(captured);
      preconditions.add(0, after);
    }
    for (int i = 0; i < preconditions.size(); i++) {
      preconditions.get(i).demand();
    }
    if (target != NO_RANK && port.isFailed(target)) {
      end(Outcome.failed(port.deathOf(target)));
    } else {
      advance();
    }
  }

  /** Waits for the next precondition that is pending, or goes on if none is. */
  private void advance() {
    if (isSettled()) {
      return;
    }
    for (; awaited < preconditions.size(); awaited++) {
      if (!preconditions.get(awaited).isSettled()) {
        detach = preconditions.get(awaited).then(port.scope(), this::advance);
        return;
      }
    }
    for (int i = 0; i < preconditions.size(); i++) {
      if (preconditions.get(i).hasFailed()) {
        end(preconditions.get(i).settledOutcome());
        return;
      }
    }
    List<Result> encoded = new ArrayList<>(captured.size());
    for (int i = 0; i < captured.size(); i++) {
      Result wire = wireOf(captured.get(i));
      if (wire == null) {
        new Encoding(captured).submit();
        return;
      }
      encoded.add(wire);
    }
    onReady(encoded);
  }

  /** Returns the encoded value of a captured event, or null if that value must be encoded first. */
  private @Nullable Result wireOf(Promise<?> input) {
    return input.home() == port.scope() ? input.settledOutcome().wire() : null;
  }

  private void onReady(List<Result> encoded) {
    forgetPreconditions();
    values = encoded;
    if (bytes() > Pieces.MAX_BYTES) {
      String why = "a task and its captured values come to %s bytes, and the limit is 2 GiB";
      end(Outcome.failed(new MusterException(why.formatted(bytes()))));
    } else {
      submissions.place(this);
    }
  }

  /** Returns how much memory this task takes with its captured values, once it is ready. */
  long bytes() {
    long bytes = ownBytes;
    for (int i = 0; i < values.size(); i++) {
      bytes += values.get(i).footprint();
    }
    return bytes;
  }

  boolean isSuspect() {
    return !killed.isEmpty();
  }

  Result task() {
    return Objects.requireNonNull(task);
  }

  List<Result> values() {
    return values;
  }

  /**
   * Notes where the task went. The values are kept, since the target may still fetch them. A farm's
   * task keeps its code too, since it may have to be sent again.
   */
  void onSent(int rank) {
    sentTo = rank;
    if (target != NO_RANK) {
      task = null;
    }
  }

  /** Settles the event unless it is settled, and forgets the task. */
  void end(Outcome outcome) {
    submissions.forget(this);
    if (detach != null) {
      detach.run();
    }
    forgetPreconditions();
    task = null;
    values = List.of();
    settle(outcome);
    answerCancellation(false);
  }

  private void forgetPreconditions() {
    captured = List.of();
    preconditions = List.of();
    detach = null;
  }

  /**
   * Throws a lack of heap as a {@code TaskFailedException}, whether the task's code or one of its
   * values ran out.
   */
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
  public WaitReason waitReason() {
    int rank = target != NO_RANK ? target : sentTo;
    return rank == NO_RANK
        ? super.waitReason()
        : WaitReason.of("a task on " + rank, port.ids(List.of(rank)));
  }

  @Override
  protected boolean tryCancel(boolean interrupt) {
    return port.scope().driver().lockedGet(() -> cancelLocked(interrupt));
  }

  private boolean cancelLocked(boolean interrupt) {
    if (isSettled()) {
      return false;
    } else if (sentTo == NO_RANK) {
      end(cancelled());
      return true;
    } else if (interrupt) {
      // The task stays registered until its target answers, since the target may still fetch
      // values.
      port.sendControl(sentTo, new TaskMessage.Cancel(id, true));
      settle(cancelled());
      answerCancellation(false);
      return true;
    }
    boolean first = cancellation == null;
    Promise<Void> answer =
        cancellation != null ? cancellation : new Promise<>(port.scope(), this::waitReason);
    if (first) {
      cancellation = answer;
      port.sendControl(sentTo, new TaskMessage.Cancel(id, false));
    }
    port.scope().driver().awaitUninterruptibly(answer);
    return first && !answer.hasFailed();
  }

  /**
   * Called when the target has dropped the task. Returns true if the task should be sent elsewhere.
   * Otherwise it was cancelled, and this method ends it.
   */
  boolean onDeclined() {
    if (cancellation == null && !isSettled()) {
      return true;
    }
    answerCancellation(true);
    end(cancelled());
    return false;
  }

  void answerCancellation(boolean cancelled) {
    Promise<Void> answer = cancellation;
    cancellation = null;
    if (answer != null) {
      answer.settle(cancelled ? Outcome.DONE : cancelled());
    }
  }

  private static Outcome cancelled() {
    return Outcome.failed(new CancellationException("the task was cancelled"));
  }

  /**
   * Encodes the captured values that exist here only as objects. That runs serializers, so a worker
   * does it.
   */
  private final class Encoding extends Work {
    private static final String WHAT = "copying the value of a captured event";

    private final List<Promise<?>> inputs;
    private final List<Result> encoded = new ArrayList<>();
    private @Nullable Outcome failure;

    Encoding(List<Promise<?>> inputs) {
      super(port.scope());
      this.inputs = inputs;
    }

    @Override
    public void run() {
      try {
        for (Promise<?> input : inputs) {
          Result wire = wireOf(input);
          encoded.add(wire != null ? wire : input.encodeValue(scope()));
        }
      } catch (Throwable thrown) {
        encoded.clear();
        failure = Outcome.thrownBy(WHAT, thrown, scope());
      }
    }

    @Override
    protected void onFinish() {
      if (isSettled()) {
        return;
      }
      if (encoded.size() == inputs.size()) {
        onReady(encoded);
      } else {
        end(failure != null ? failure : Outcome.failed(new TaskFailedException(WHAT + " failed")));
      }
    }
  }
}
