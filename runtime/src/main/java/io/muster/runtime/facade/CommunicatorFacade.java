package io.muster.runtime.facade;

import io.muster.Agreement;
import io.muster.Barrier;
import io.muster.Communicator;
import io.muster.DeadlockException;
import io.muster.Event;
import io.muster.Grid;
import io.muster.RevokedException;
import io.muster.Task;
import io.muster.UserEvent;
import io.muster.WaitInterruptedException;
import io.muster.Window;
import io.muster.runtime.barrier.BarrierMember;
import io.muster.runtime.barrier.Fold;
import io.muster.runtime.collective.Call;
import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.Result;
import io.muster.runtime.grid.Topology;
import io.muster.runtime.recovery.Vote.Intent;
import io.muster.runtime.task.Submission;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A {@link Communicator} in a user's hands: here, the calls that make things and the recovery. */
final class CommunicatorFacade extends CollectiveCalls {
  private static final int MAX_SPAWN = 100_000;

  private final Consumer<Communicator> onRepair;

  /** Whether it is a task's or a window's view, whose closing leaves the program's alone. */
  private final boolean borrowed;

  private CommunicatorFacade(Endpoint endpoint) {
    this(endpoint, false, repaired -> {});
  }

  CommunicatorFacade(Endpoint endpoint, boolean borrowed, Consumer<Communicator> onRepair) {
    super(endpoint);
    this.borrowed = borrowed;
    this.onRepair = onRepair;
  }

  @Override
  public int rank() {
    return endpoint.rank();
  }

  @Override
  public int size() {
    return endpoint.size();
  }

  @Override
  public Communicator duplicate() {
    return divide(Call.DUPLICATE, 0, 0, 0);
  }

  @Override
  public @Nullable Communicator split(int color, int key) {
    CommunicatorFacade part = divide(Call.SPLIT, 0, Math.max(color, -1), key);
    if (color < 0) {
      part.close();
    }
    return color < 0 ? null : part;
  }

  @Override
  public Communicator splitByHost() {
    // A member may not have heard yet where a newcomer is, so each speaks for itself.
    String host = locked(() -> rankRun.hostOf(rankRun.incarnation().jvm()));
    long color =
        UUID.nameUUIDFromBytes(host.getBytes(StandardCharsets.UTF_8)).getMostSignificantBits();
    return divide(Call.SPLIT_BY_HOST, 0, color, 0);
  }

  @Override
  public Grid grid(int[] dimensions, boolean[] periodic) {
    Topology topology =
        Topology.of(size(), required(dimensions, "dimensions"), required(periodic, "periodic"));
    return new GridFacade(divide(Call.GRID, topology.fingerprint(), 0, 0), topology);
  }

  /** All members give the same {@code argument}. */
  CommunicatorFacade divide(Call call, int argument, long color, int key) {
    return new CommunicatorFacade(Division.divide(this, call, argument, color, key));
  }

  @Override
  public <T> Event<T> submit(int rank, Task<T> task) {
    return submit(rank, task, null, 0);
  }

  @Override
  public <T> Event<T> submit(int rank, Task<T> task, Event<?> after) {
    return submit(rank, task, after, 0);
  }

  @Override
  public <T> Event<T> submit(int rank, Task<T> task, @Nullable Event<?> after, int priority) {
    return submitTo(member(rank, "the target"), task, after, priority);
  }

  @Override
  public <T> Event<T> submit(Task<T> task) {
    return submitTo(Submission.NO_RANK, task, null, 0);
  }

  private <T> Event<T> submitTo(int rank, Task<T> task, @Nullable Event<?> after, int priority) {
    Promise<?> precondition = after == null ? null : Promise.of(after);
    List<Promise<?>> captured = new ArrayList<>(0);
    Pieces encoded =
        ((UserCodeRunner) rankRun.engine().userCode())
            .encodeTask(rankRun, required(task, "task"), captured);
    Submission<T> submission =
        endpoint.protocols.submissions.create(rank, priority, encoded, captured);
    locked(
        () -> {
          pace(() -> endpoint.protocols.submissions.size() > MAX_AHEAD);
          check();
          if (endpoint.protocols.throttle.await(endpoint.protocols.submissions.room(rank))) {
            check();
          }
          submission.start(precondition);
        });
    return submission;
  }

  @Override
  public <T> UserEvent<T> newEvent() {
    return locked(
        () -> {
          check();
          return UserEventFacade.create(endpoint);
        });
  }

  @Override
  public Barrier<Void> newBarrier(int arrivals) {
    return newBarrier(arrivals, values -> Result.NULL);
  }

  @Override
  public <T> Barrier<T> newBarrier(int arrivals, T initial, BinaryOperator<T> reducer) {
    return newBarrier(
        arrivals,
        new Fold<>(rankRun, Result.encode(rankRun, initial), required(reducer, "reducer")));
  }

  private <T> Barrier<T> newBarrier(int arrivals, Function<List<Result>, Result> fold) {
    if (arrivals < 1) {
      throw new IllegalArgumentException("a barrier needs at least one arrival, not " + arrivals);
    }
    BarrierMember barrierMember =
        locked(
            () -> {
              check();
              return endpoint.protocols.barriers.create(arrivals, fold);
            });
    run(CollectivePlan.meeting(Call.NEW_BARRIER, arrivals));
    return new BarrierFacade<>(endpoint, barrierMember, true);
  }

  @Override
  public Window newWindow() {
    run(CollectivePlan.meeting(Call.NEW_WINDOW, 0));
    return new WindowFacade(endpoint, locked(endpoint.protocols.windows::create));
  }

  @Override
  public Set<Integer> failedRanks() {
    return Collections.unmodifiableSet(locked(endpoint::failedRanks));
  }

  @Override
  public Set<Integer> acknowledgeFailures() {
    return locked(
        () -> {
          checkOpen();
          return Collections.unmodifiableSet(endpoint.acknowledgeFailures());
        });
  }

  @Override
  public void revoke() {
    locked(
        () -> {
          checkOpen();
          endpoint.revoke(new RevokedException("revoked"));
        });
  }

  @Override
  public boolean isRevoked() {
    driver.pollOnce();
    return locked(endpoint::isRevoked);
  }

  @Override
  public Agreement agree(boolean vote) {
    return (Agreement) recover(Intent.AGREE, 0, vote);
  }

  @Override
  public Communicator shrink() {
    return new CommunicatorFacade((Endpoint) recover(Intent.SHRINK, 0, true));
  }

  @Override
  public Communicator spawn(int ranks) {
    if (ranks < 0 || ranks > MAX_SPAWN) {
      throw new IllegalArgumentException(
          "spawn takes 0 to %s ranks, not %s".formatted(MAX_SPAWN, ranks));
    }
    return new CommunicatorFacade((Endpoint) recover(Intent.SPAWN, ranks, true));
  }

  @Override
  public Communicator repair() {
    Communicator repaired =
        new CommunicatorFacade((Endpoint) recover(Intent.REPAIR, 0, true), false, onRepair);
    onRepair.accept(repaired);
    return repaired;
  }

  private Object recover(Intent intent, int count, boolean flag) {
    Promise<Object> promise =
        locked(
            () -> {
              checkOpen();
              return endpoint.recovery.start(intent, count, flag);
            });
    try {
      return await(promise, intent.name().toLowerCase(Locale.ROOT));
    } catch (WaitInterruptedException | DeadlockException stopped) {
      locked(() -> endpoint.revoke(stopped));
      throw stopped;
    }
  }

  @Override
  public void close() {
    locked(
        () -> {
          closed = true;
          if (!borrowed) {
            endpoint.close();
          }
        });
  }

  @Override
  public String toString() {
    return "Communicator(rank " + rank() + " of " + size() + ")";
  }
}
