package io.muster.runtime.task;

import io.muster.runtime.control.Port;
import io.muster.runtime.control.Protocol;
import io.muster.runtime.control.Requests;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.event.Outcome;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.WaitReason;
import io.muster.runtime.settings.Setting;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The origin's side of tasks: sends those that are ready, in order, as their targets have room.
 *
 * <p>A task is charged until it starts, not until it ends, since a running task may wait for a
 * later one. One leaves whenever any credit is left, so none is too large for the limit.
 */
public final class Submissions implements Protocol {
  final Port port;
  final Requests requests;
  private final long limitBytes;
  private final Map<Integer, Target> targets = new HashMap<>();

  private final class Target {
    final Map<Integer, TaskMessage.Submit> heldBack = new LinkedHashMap<>();
    long chargedBytes;
    @Nullable Promise<Void> room;

    boolean hasRoom() {
      return chargedBytes < limitBytes && heldBack.isEmpty();
    }

    void wake() {
      Promise<Void> awaited = room;
      room = null;
      if (awaited != null) {
        awaited.settle(Outcome.DONE);
      }
    }
  }

  public Submissions(Port port, Requests requests) {
    this.port = port;
    this.requests = requests;
    this.limitBytes = port.scope().settings().number(Setting.QUEUE_BYTES);
  }

  /** Returns a task that has yet to be {@linkplain Submission#start started}. It needs no lock. */
  public <T> Submission<T> create(
      int target, int priority, Pieces task, List<Promise<?>> captured) {
    return new Submission<>(this, target, priority, task, captured);
  }

  /** Returns what settles when a rank has room for another task, or null if it has now. */
  public @Nullable Promise<Void> room(int rank) {
    Target target = targets.get(rank);
    if (target == null || target.hasRoom()) {
      return null;
    }
    if (target.room == null) {
      String call =
          "submit(to %d), until it starts queued tasks (%s)"
              .formatted(rank, Setting.QUEUE_BYTES.key());
      target.room = new Promise<>(port.scope(), () -> WaitReason.of(call, port.ids(List.of(rank))));
    }
    return target.room;
  }

  void send(int rank, TaskMessage.Submit submit) {
    Target target = targets.computeIfAbsent(rank, unused -> new Target());
    if (target.hasRoom()) {
      target.chargedBytes += submit.charge();
      port.sendControl(rank, submit);
    } else {
      target.heldBack.put(submit.id(), submit);
    }
  }

  /** Drops a task that is held back, and tells whether it was. */
  boolean withdraw(int rank, int id) {
    Target target = targets.get(rank);
    return target != null && target.heldBack.remove(id) != null;
  }

  public void onCredit(int rank, TaskMessage.Credit credit) {
    Target target = targets.get(rank);
    if (target == null) {
      return;
    }
    target.chargedBytes -= credit.bytes();
    while (target.chargedBytes < limitBytes && !target.heldBack.isEmpty()) {
      TaskMessage.Submit next = target.heldBack.values().iterator().next();
      target.heldBack.remove(next.id());
      target.chargedBytes += next.charge();
      port.sendControl(rank, next);
    }
    if (target.hasRoom()) {
      target.wake();
    }
  }

  @Override
  public void onDeath(int rank) {
    Target target = targets.remove(rank);
    if (target != null) {
      target.wake();
    }
  }

  @Override
  public void onEnd(RuntimeException cause) {
    targets.values().forEach(Target::wake);
    targets.clear();
  }
}
