package io.muster.runtime.task;

import io.muster.runtime.control.ControlMessage;
import io.muster.runtime.event.Result;
import java.util.List;

/** Tasks and user events. Each of these with an id is a request, which a reply answers. */
public sealed interface TaskMessage extends ControlMessage {
  @Override
  default boolean isBulky() {
    return true;
  }

  /**
   * A task whose preconditions have been met, with the values of the events it captured.
   *
   * @param charge what it has cost its origin in credit
   */
  record Submit(int id, int priority, long charge, Result task, List<Result> captured)
      implements TaskMessage {}

  /** Gives back the charges of tasks that have left the target's queue. */
  record Credit(long bytes) implements TaskMessage {
    @Override
    public boolean isBulky() {
      return false;
    }
  }

  /** Asks to drop a task. If it is dropped, its own reply says so before this one's. */
  record Cancel(int id, int task) implements TaskMessage {}

  /** Asks for a user event's outcome, whenever there is one. */
  record Watch(int id, int event) implements TaskMessage {}

  /** With {@code hadValue}, a failure means that the value did not fit the creator's heap. */
  record Trigger(int id, int event, boolean hadValue, Result result) implements TaskMessage {}
}
