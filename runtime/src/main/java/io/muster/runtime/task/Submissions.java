package io.muster.runtime.task;

import static io.muster.runtime.task.Submission.NO_RANK;

import io.muster.runtime.control.Port;
import io.muster.runtime.control.Protocol;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.event.Outcome;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.Result;
import io.muster.runtime.event.WaitReason;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.task.TaskMessage.Placement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The origin's side of tasks. It knows each task until the task is over, sends the tasks that are
 * ready, and handles their targets' answers. The {@link Farmer} chooses a member for a task that
 * names none.
 *
 * <p>Tasks that name a target leave in order, while the origin has credit with that target. Each
 * task is charged its size. The target refunds the charge when the task starts, not when it ends,
 * since a running task may wait for a later one. A task may leave as long as any credit is left, so
 * no task is too large for the limit.
 */
public final class Submissions implements Protocol {
  final Port port;
  private final long limitBytes;
  private final Int2ObjectHashMap<Target> targets = new Int2ObjectHashMap<>();
  private final Long2ObjectHashMap<Submission<?>> unfinished = new Long2ObjectHashMap<>();
  private final Holders holders;
  private final Farmer farm;

  private final class Target {
    final Set<Submission<?>> heldBack = new LinkedHashSet<>();
    final Room room;
    long chargedBytes;

    Target(int rank) {
      room =
          new Room(
              port.scope(),
              () ->
                  WaitReason.of(
                      "submit(to %s), until it starts queued tasks (%s)"
                          .formatted(rank, Setting.QUEUE_BYTES.key()),
                      port.ids(List.of(rank))));
    }

    boolean hasRoom() {
      return chargedBytes < limitBytes && heldBack.isEmpty();
    }

    void send(Submission<?> task) {
      long charge = task.bytes();
      chargedBytes += charge;
      Submissions.this.send(task, task.target, Placement.NAMED, charge);
    }
  }

  @SuppressWarnings("NullAway") // The farm does not call back during construction.
  public Submissions(Port port, KeptValues kept) {
    this.port = port;
    this.limitBytes = port.scope().settings().number(Setting.QUEUE_BYTES);
    this.holders = new Holders(kept::newKey);
    this.farm = new Farmer(port, holders, (task, rank, how) -> send(task, rank, how, 0));
  }

  /**
   * Returns a task that has yet to be {@linkplain Submission#start started}. It needs no lock.
   *
   * @param target a rank, or {@link Submission#NO_RANK} for whichever is free
   */
  public <T> Submission<T> create(
      int target, int priority, Pieces task, List<Promise<?>> captured) {
    return new Submission<>(this, target, priority, task, captured);
  }

  /**
   * Returns a promise that settles when a target has room for another task, or null if it has room
   * now.
   */
  public @Nullable Promise<Void> room(int rank) {
    if (rank == NO_RANK) {
      return farm.room();
    }
    Target target = targets.get(rank);
    return target == null || target.hasRoom() ? null : target.room.awaited();
  }

  /** Returns how many tasks are not over. */
  public int size() {
    return unfinished.size();
  }

  void open(Submission<?> task) {
    port.checkRoom(unfinished.size(), "tasks");
    task.id = holders.newKey();
    unfinished.put(task.id, task);
  }

  /** Sends a task whose preconditions are met, or queues it until a member has room. */
  void place(Submission<?> task) {
    if (task.target == NO_RANK) {
      farm.add(task);
      return;
    }
    Target target = targets.get(task.target);
    if (target == null) {
      target = new Target(task.target);
      targets.put(task.target, target);
    }
    if (target.hasRoom()) {
      target.send(task);
    } else {
      target.heldBack.add(task);
    }
  }

  private void send(Submission<?> task, int rank, Placement placement, long charge) {
    List<Result> values = task.values();
    long[] keys = null;
    for (int i = 0; i < values.size(); i++) {
      if (values.get(i).isLarge()) {
        if (keys == null) {
          keys = new long[values.size()];
          values = new ArrayList<>(values);
        }
        Holders.Holding holding = holders.of(values.get(i));
        keys[i] = holding.key();
        // Leave out a value that the target holds. A task for this rank shares the origin's copy.
        if (!holding.add(rank) && rank != port.rank()) {
          values.set(i, Result.NULL);
        }
      }
    }
    TaskMessage.Submit submit =
        new TaskMessage.Submit(
            task.id, task.priority, charge, placement, task.isSuspect(), task.task(), values, keys);
    task.onSent(rank);
    port.sendControl(rank, submit);
  }

  /** Removes a task that is over from every queue and table. */
  void forget(Submission<?> task) {
    unfinished.remove(task.id);
    if (task.target == NO_RANK) {
      farm.remove(task);
    } else if (task.sentTo == NO_RANK) {
      Target target = targets.get(task.target);
      if (target != null) {
        target.heldBack.remove(task);
      }
    }
    task.sentTo = NO_RANK;
  }

  public void onMessage(int rank, TaskMessage.ToOrigin message) {
    if (message instanceof TaskMessage.Done done) {
      onDone(rank, done);
    } else if (message instanceof TaskMessage.Slot) {
      farm.onSlot(rank);
    } else if (message instanceof TaskMessage.Credit credit) {
      onCredit(rank, credit);
    } else if (message instanceof TaskMessage.Declined declined) {
      Submission<?> task = task(declined.id());
      if (task.onDeclined()) {
        farm.putBack(task);
      }
    } else if (message instanceof TaskMessage.Started started) {
      task(started.id()).answerCancellation(false);
    } else if (message instanceof TaskMessage.Fetch fetch) {
      Result value = task(fetch.id()).values().get(fetch.index());
      port.sendControl(rank, new TaskMessage.Value(fetch.key(), value));
    }
  }

  /**
   * Returns a task that a target's message names. The task must be known, since a target sends
   * nothing about a task after its final answer.
   */
  private Submission<?> task(long id) {
    return Objects.requireNonNull(unfinished.get(id));
  }

  private void onDone(int rank, TaskMessage.Done done) {
    if (done.result().isLarge()) {
      holders.onResult(done.result(), done.id(), rank);
    }
    task(done.id()).end(Outcome.of(done.result()));
    if (done.slot()) {
      farm.onSlot(rank);
    }
  }

  private void onCredit(int rank, TaskMessage.Credit credit) {
    Target target = targets.get(rank);
    if (target == null) {
      return;
    }
    target.chargedBytes -= credit.bytes();
    while (target.chargedBytes < limitBytes && !target.heldBack.isEmpty()) {
      Submission<?> next = target.heldBack.iterator().next();
      target.heldBack.remove(next);
      target.send(next);
    }
    if (target.hasRoom()) {
      target.room.wake();
    }
  }

  @Override
  public void onDeath(int rank) {
    Target target = targets.remove(rank);
    if (target != null) {
      target.room.wake();
    }
    farm.onDeath(rank);
    Outcome death = null;
    for (Submission<?> task : inOrder()) {
      if (task.target == rank || (task.sentTo == rank && task.isSettled())) {
        death = death != null ? death : Outcome.failed(port.deathOf(rank));
        task.end(death);
      } else if (task.sentTo == rank) {
        task.answerCancellation(false);
        farm.onLost(task);
      }
    }
  }

  @Override
  public void onEnd(RuntimeException cause) {
    Outcome ended = Outcome.refused(cause);
    inOrder().forEach(task -> task.end(ended));
    targets.values().forEach(target -> target.room.wake());
    targets.clear();
    farm.onEnd();
  }

  private List<Submission<?>> inOrder() {
    List<Submission<?>> tasks = new ArrayList<>(unfinished.size());
    unfinished.forEachLong((id, task) -> tasks.add(task));
    tasks.sort(Comparator.comparingLong(task -> task.id));
    return tasks;
  }
}
