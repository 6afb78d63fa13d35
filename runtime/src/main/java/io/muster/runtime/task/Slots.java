package io.muster.runtime.task;

import io.muster.runtime.control.Port;
import io.muster.runtime.task.TaskMessage.Placement;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.IntSupplier;

/**
 * A member's side of the {@link Farmer farms}: knows whether it is free, and tells the origins that
 * have asked, in turn. It is free while fewer tasks are active here than its share of the machine.
 * A task is active from its arrival to its end, except while it waits in a call.
 *
 * <p>Each slot that has been sent counts as a task until it is answered, so that one free place
 * does not draw a task from every origin. It is no promise, though: a task that names this member
 * may take the place first.
 */
final class Slots {
  private final Port port;
  private final IntSupplier findShare;
  private final Set<Integer> asking = new LinkedHashSet<>();
  private final Map<Integer, Integer> unansweredByOrigin = new HashMap<>();
  private int unanswered;
  private int share;
  private int active;

  Slots(Port port, IntSupplier findShare) {
    this.port = port;
    this.findShare = findShare;
  }

  int share() {
    if (share == 0) {
      share = findShare.getAsInt();
    }
    return share;
  }

  /** Counts places that tasks take, or with a negative number, leave. */
  void occupy(int places) {
    active += places;
  }

  /** A farm's task has come. Tells whether this member is free for it. */
  boolean admits(int origin, Placement placement) {
    if (placement == Placement.GUESSED) {
      asking.add(origin);
    } else {
      onAnswer(origin);
    }
    return active < share();
  }

  void onPass(int origin) {
    onAnswer(origin);
    asking.remove(origin);
  }

  private void onAnswer(int origin) {
    unanswered--;
    unansweredByOrigin.merge(origin, -1, Integer::sum);
  }

  boolean isAsked() {
    return !asking.isEmpty();
  }

  private boolean hasSlot() {
    return isAsked() && active + unanswered < share();
  }

  /** Tells whether a slot is due to this origin, which the caller then sends with a result. */
  boolean takeFor(int origin) {
    boolean due = hasSlot() && asking.iterator().next() == origin;
    if (due) {
      take(origin);
    }
    return due;
  }

  /** Sends the slots that are due. An origin with one unanswered may have no more tasks. */
  void offer() {
    while (hasSlot()) {
      Integer next = null;
      for (Integer origin : asking) {
        if (unansweredByOrigin.getOrDefault(origin, 0) == 0) {
          next = origin;
          break;
        }
      }
      if (next == null) {
        return;
      }
      take(next);
      port.sendControl(next, new TaskMessage.Slot());
    }
  }

  private void take(int origin) {
    asking.remove(origin);
    asking.add(origin);
    unanswered++;
    unansweredByOrigin.merge(origin, 1, Integer::sum);
  }

  void onDeath(int origin) {
    asking.remove(origin);
    Integer lost = unansweredByOrigin.remove(origin);
    unanswered -= lost == null ? 0 : lost;
  }

  void onEnd() {
    asking.clear();
  }
}
