package io.muster.runtime.task;

import static io.muster.runtime.task.Submission.NO_RANK;

import io.muster.RankFailedException;
import io.muster.runtime.control.Port;
import io.muster.runtime.event.Outcome;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.WaitReason;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.task.TaskMessage.Placement;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Chooses members for the tasks of one origin that name no target. Those tasks are the origin's
 * <em>farm</em>. A ready task waits here until a member is free, so no task is stuck behind a long
 * one while another member idles. {@link Slots} is the members' side.
 *
 * <p>The origin knows each live member in one of two states:
 *
 * <ul>
 *   <li><i>Open</i>, as all members are at first. The member may be free. The origin finds out by
 *       sending it a task, called a <i>guess</i>, which the member declines if it is busy. Either
 *       way, the member is then asked.
 *   <li><i>Asked.</i> Whenever the member is free, it says so with a message called a <i>slot</i>.
 *       The origin answers with a task. If the origin has no task it answers with a pass, and the
 *       member is open again.
 * </ul>
 *
 * <p>So a task waits here only while every member that may take it is asked, and a farm without
 * tasks sends nothing.
 *
 * <p>A task whose member dies is a <i>suspect</i>, since it may have caused the death. Suspects are
 * sent first. They do not run on the origin while another member lives, since the origin's death
 * would lose all the results.
 */
final class Farmer {
  private static final int MAX_DEATHS = 3;

  /**
   * How many queued tasks are searched for one whose inputs the free member holds already. It is
   * also how many times in a row such a task may overtake the first in the queue.
   */
  private static final int LOOK_AHEAD = 32;

  private final Port port;
  private final Holders holders;
  private final Sender sender;
  private final long limitBytes;
  private final Room room;

  private final TreeSet<Submission<?>> queue = new TreeSet<>(Comparator.comparingLong(t -> t.id));
  private final ArrayDeque<Submission<?>> suspects = new ArrayDeque<>(0);
  private long queuedBytes;
  private int timesPassed;

  private final BitSet asked = new BitSet(0);

  /** The members whose slots have yet to be answered, once for each slot. */
  private final ArrayDeque<Integer> slots = new ArrayDeque<>(0);

  /** How many of the farm's tasks each member has. A member with none has no entry. */
  private final Map<Integer, Integer> loads = new HashMap<>();

  private int lastChosen = NO_RANK;
  private int deadMembers;
  private boolean dispatchIsDue;

  interface Sender {
    void send(Submission<?> task, int rank, Placement placement);
  }

  Farmer(Port port, Holders holders, Sender sender) {
    this.port = port;
    this.holders = holders;
    this.sender = sender;
    this.limitBytes = port.scope().settings().number(Setting.QUEUE_BYTES);
    this.room = new Room(port.scope(), Farmer::waitForRoom);
  }

  private static WaitReason waitForRoom() {
    String call = "submit, until members take queued tasks (%s)";
    return WaitReason.of(call.formatted(Setting.QUEUE_BYTES.key()), List.of());
  }

  /**
   * Returns a promise that settles when there is room for another task, or null if there is room
   * now.
   */
  @Nullable Promise<Void> room() {
    return queuedBytes < limitBytes ? null : room.awaited();
  }

  void add(Submission<?> task) {
    (task.isSuspect() ? suspects : queue).add(task);
    queuedBytes += task.ownBytes;
    dispatchSoon();
  }

  /** Queues a task again that was sent to a member and did not finish there. */
  void putBack(Submission<?> task) {
    remove(task);
    task.sentTo = NO_RANK;
    add(task);
  }

  /** Removes a task from the queue, or from the load of the member that has it. */
  void remove(Submission<?> task) {
    if (task.sentTo != NO_RANK) {
      loads.computeIfPresent(task.sentTo, (rank, load) -> load == 1 ? null : load - 1);
    } else if ((task.isSuspect() ? suspects : queue).remove(task)) {
      queuedBytes -= task.ownBytes;
      if (queuedBytes <= limitBytes / 2) {
        room.wake();
      }
    }
  }

  void onSlot(int rank) {
    slots.add(rank);
    dispatchSoon();
  }

  /**
   * Posts the dispatch for later. The result that freed a member may also make more tasks ready,
   * and those tasks may suit that member best.
   */
  private void dispatchSoon() {
    if (!dispatchIsDue) {
      dispatchIsDue = true;
      port.scope().driver().post(this::dispatch);
    }
  }

  private void dispatch() {
    dispatchIsDue = false;
    for (Integer rank; (rank = slots.poll()) != null; ) {
      Submission<?> task = taskFor(rank);
      if (task != null) {
        send(task, rank, Placement.INVITED);
      } else {
        asked.clear(rank);
        port.sendControl(rank, new TaskMessage.Pass());
      }
    }
    while (!suspects.isEmpty() && guess(suspects.element())) {
      // Each guess turns an open member into an asked one, so the loop ends.
    }
    while (!queue.isEmpty() && guess(queue.first())) {
      // This loop ends for the same reason.
    }
  }

  private @Nullable Submission<?> taskFor(int rank) {
    if (!suspects.isEmpty() && takesSuspects(rank)) {
      return suspects.element();
    }
    Iterator<Submission<?>> tasks = queue.iterator();
    if (!tasks.hasNext()) {
      return null;
    }
    Submission<?> first = tasks.next();
    Submission<?> best = first;
    long most = holders.bytesAt(rank, first.values());
    boolean mayPass = timesPassed < LOOK_AHEAD && !holders.isEmpty();
    for (int i = 1; mayPass && i < LOOK_AHEAD && tasks.hasNext(); i++) {
      Submission<?> task = tasks.next();
      long bytes = holders.bytesAt(rank, task.values());
      if (bytes > most) {
        best = task;
        most = bytes;
      }
    }
    timesPassed = best == first ? 0 : timesPassed + 1;
    return best;
  }

  private boolean takesSuspects(int rank) {
    return rank != port.rank() || deadMembers == port.size() - 1;
  }

  /** Sends a task to the open member that suits it best, and tells whether there was one. */
  private boolean guess(Submission<?> task) {
    int self = port.rank();
    int best = nextOpenPeer();
    boolean mayStay = !asked.get(self) && (!task.isSuspect() || takesSuspects(self));
    if (mayStay && (best == NO_RANK || loadOf(self) < loadOf(best))) {
      best = self;
    }
    if (best == NO_RANK) {
      return false;
    }
    long most = holders.bytesAt(best, task.values());
    BitSet holding = holders.ofAny(task.values());
    for (int rank = holding.nextSetBit(0); rank >= 0; rank = holding.nextSetBit(rank + 1)) {
      boolean open = rank == self ? mayStay : !asked.get(rank);
      long bytes = open ? holders.bytesAt(rank, task.values()) : 0;
      if (bytes > most) {
        best = rank;
        most = bytes;
      }
    }
    lastChosen = best == self ? lastChosen : best;
    asked.set(best);
    send(task, best, Placement.GUESSED);
    return true;
  }

  /**
   * Returns the least loaded of the other members that are open. Members with equal loads take
   * turns.
   */
  private int nextOpenPeer() {
    int best = NO_RANK;
    for (int lap = 0; lap < 2; lap++) {
      int end = lap == 0 ? port.size() : lastChosen + 1;
      for (int rank = asked.nextClearBit(lap == 0 ? lastChosen + 1 : 0);
          rank < end;
          rank = asked.nextClearBit(rank + 1)) {
        if (rank != port.rank() && (best == NO_RANK || loadOf(rank) < loadOf(best))) {
          best = rank;
          if (loadOf(best) == 0) {
            return best;
          }
        }
      }
    }
    return best;
  }

  private int loadOf(int rank) {
    return loads.getOrDefault(rank, 0);
  }

  private void send(Submission<?> task, int rank, Placement placement) {
    remove(task);
    loads.merge(rank, 1, Integer::sum);
    sender.send(task, rank, placement);
  }

  /** A dead member counts as asked for ever, so it is never sent a guess. */
  void onDeath(int rank) {
    deadMembers++;
    asked.set(rank);
    slots.removeIf(member -> member == rank);
    if (!suspects.isEmpty()) {
      dispatchSoon();
    }
  }

  /** Queues a task again whose member has died, or fails the task after too many such deaths. */
  void onLost(Submission<?> task) {
    RankFailedException last = port.deathOf(task.sentTo);
    task.killed = new TreeSet<>(task.killed);
    task.killed.add(task.sentTo);
    if (task.killed.size() < MAX_DEATHS) {
      putBack(task);
    } else {
      String why = "a task is not run again, because %s ranks have died while running it: %s";
      task.end(
          Outcome.failed(
              new RankFailedException(
                  why.formatted(MAX_DEATHS, last.getMessage()), Set.copyOf(task.killed))));
    }
  }

  /** Call it once every task has ended. */
  void onEnd() {
    slots.clear();
    room.wake();
  }
}
