package io.muster.runtime.task;

import io.muster.runtime.control.ControlMessage;
import io.muster.runtime.event.Result;
import java.util.List;

/** Tasks and user events. Each of these is a request, which a reply with its id answers. */
public sealed interface TaskMessage extends ControlMessage {
  @Override
  default boolean isBulky() {
    return true;
  }

  /** A task whose preconditions have been met, with the values of the events it captured. */
  record Submit(int id, int priority, byte[] task, List<Result> captured) implements TaskMessage {}

  /** Asks to drop a task. If it is dropped, its own reply says so before this one's. */
  record Cancel(int id, int task) implements TaskMessage {}

  /** Asks for a user event's outcome, whenever there is one. */
  record Watch(int id, int event) implements TaskMessage {}

  record Trigger(int id, int event, Result result) implements TaskMessage {}
}
