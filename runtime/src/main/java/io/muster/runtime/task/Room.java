package io.muster.runtime.task;

import io.muster.runtime.event.Outcome;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.Scope;
import io.muster.runtime.event.WaitReason;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the callers of {@code submit} wait on while a queue of tasks is full. */
final class Room {
  private final Scope scope;
  private final Supplier<WaitReason> reason;
  private @Nullable Promise<Void> awaited;

  Room(Scope scope, Supplier<WaitReason> reason) {
    this.scope = scope;
    this.reason = reason;
  }

  /** Returns the promise that the next {@link #wake} settles. */
  Promise<Void> awaited() {
    if (awaited == null) {
      awaited = new Promise<>(scope, reason);
    }
    return awaited;
  }

  void wake() {
    Promise<Void> due = awaited;
    if (due != null) {
      awaited = null;
      due.settle(Outcome.DONE);
    }
  }
}
