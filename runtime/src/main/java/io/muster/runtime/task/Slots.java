package io.muster.runtime.task;

import io.muster.runtime.control.Port;
import io.muster.runtime.task.TaskMessage.Placement;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.IntSupplier;

/**
 * A member's side of the {@link Farmer farms}. It knows whether the member is free, and then sends
 * a <em>slot</em> to the origins that have asked, in turn. The member is free while fewer tasks are
 * active here than its share of the machine. A task is active from its arrival to its end, except
 * while it waits in a call.
 *
 * <p>A slot that has been sent counts as a task until the origin answers, so that one free place
 * does not draw a task from every origin. A slot reserves nothing, though: a task that names this
 * member may take the place first.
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

  /** Counts places that tasks take. A negative number counts places that tasks leave. */
  void occupy(int places) {
    active += places;
  }

  /** Notes that a farm's task has come, and tells whether this member is free to run it. */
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

  /**
   * Takes a slot for this origin if it is the origin's turn, and tells whether it did. The caller
   * then sends the slot along with a result.
   */
  boolean takeFor(int origin) {
    boolean due = hasSlot() && asking.iterator().next() == origin;
    if (due) {
      take(origin);
    }
    return due;
  }

  /**
   * Sends a slot for each free place. It skips an origin that has yet to answer a slot, since that
   * origin may have no more tasks.
   */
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
