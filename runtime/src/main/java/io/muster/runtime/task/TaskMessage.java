package io.muster.runtime.task;

import io.muster.runtime.control.ControlMessage;
import io.muster.runtime.event.Result;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The control messages of tasks and user events. The member that submits a task is its
 * <i>origin</i>, and the member that it sends the task to is its <i>target</i>. All messages but
 * {@link Credit} share a lane, and so arrive in the order in which one member sent them to another.
 */
public sealed interface TaskMessage extends ControlMessage {
  @Override
  default boolean isBulky() {
    return true;
  }

  /** What an origin tells a target. */
  sealed interface ToTarget extends TaskMessage {}

  /** What a target tells an origin. */
  sealed interface ToOrigin extends TaskMessage {}

  /** Why a task has come to this target. */
  enum Placement {
    /** The submitter named the target. */
    NAMED,
    /**
     * The {@link Farmer} hopes that the target is free, and asks the target for slots from now on.
     */
    GUESSED,
    /** The task is the farm's answer to the target's {@link Slot}. */
    INVITED
  }

  /**
   * A task whose preconditions have been met. The target answers with {@link Done} or {@link
   * Declined}.
   *
   * @param charge the credit that the origin has spent on the task
   * @param suspect whether a rank has died while running the task
   * @param captured the values of the events that the task captured
   * @param keys for each captured value, the key under which the target is to keep it, or 0; null
   *     if all are 0. A value that has a key is left out if the target has had it before.
   */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Submit(
      long id,
      int priority,
      long charge,
      Placement placement,
      boolean suspect,
      Result task,
      List<Result> captured,
      long @Nullable [] keys)
      implements ToTarget {}

  /** Asks to drop a task that has not started, and with {@code interrupt}, to stop one that has. */
  record Cancel(long id, boolean interrupt) implements ToTarget {}

  /** Answers a {@link Fetch}. */
  record Value(long key, Result value) implements ToTarget {}

  /** Answers a {@link Slot} for which there is no task, and asks for no more slots. */
  record Pass() implements ToTarget {}

  /** A task is over. With {@code slot}, this also stands for a {@link Slot}. */
  record Done(long id, Result result, boolean slot) implements ToOrigin {}

  /**
   * The target has dropped a task that had not started, because the target is busy or the origin
   * has cancelled the task.
   */
  record Declined(long id) implements ToOrigin {}

  /** Answers a {@link Cancel} that came too late. */
  record Started(long id) implements ToOrigin {}

  /** Asks for a task's captured value that was left out, and that the target no longer has. */
  record Fetch(long id, int index, long key) implements ToOrigin {}

  /** The target is free for one task of the farm. */
  record Slot() implements ToOrigin {}

  /** Gives back the charges of tasks that have left the target's queue. */
  record Credit(long bytes) implements ToOrigin {
    @Override
    public boolean isBulky() {
      return false;
    }
  }

  /** Asks a user event's creator for the outcome. The creator replies once the event is done. */
  record Watch(int id, long event) implements TaskMessage {}

  /**
   * A request to complete a user event. With {@code hadValue}, a failure means that the value did
   * not fit the creator's heap.
   */
  record Trigger(int id, long event, boolean hadValue, Result result) implements TaskMessage {}
}
