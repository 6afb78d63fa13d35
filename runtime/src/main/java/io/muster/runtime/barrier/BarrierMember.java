package io.muster.runtime.barrier;

import io.muster.runtime.barrier.BarrierMessage.Broken;
import io.muster.runtime.barrier.BarrierMessage.ToOwner;
import io.muster.runtime.barrier.BarrierMessage.Trigger;
import io.muster.runtime.control.Port;
import io.muster.runtime.event.Failure;
import io.muster.runtime.event.Outcome;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.Result;
import io.muster.runtime.event.WaitReason;
import io.muster.runtime.settings.Setting;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One member's side of one barrier. It sends the member's arrivals to the owner, keeps each result
 * until the member releases it, and settles the events that wait for results. An arrival is
 * <em>early</em> if it is for a generation well ahead of the oldest open one. The owner must store
 * those, so a member that has sent too many bytes of them waits. Guarded by the rank's lock.
 */
public final class BarrierMember {
  /**
   * A member that has returned or closed the barrier keeps this many bytes of the latest results,
   * since its tasks may still ask for them.
   */
  private static final long UNREQUESTED_BYTES = 4 << 20;

  /** About what it takes to send and keep an arrival, beside its value. */
  private static final int ARRIVAL_BYTES = 160;

  private final Port port;
  private final int barrier;
  private final Consumer<ToOwner> owner;
  private final TreeMap<Long, Result> held = new TreeMap<>();
  private final TreeMap<Long, List<Promise<?>>> awaited = new TreeMap<>();

  /** The bytes of this member's early arrivals, by generation, until that is complete. */
  private final TreeMap<Long, Long> early = new TreeMap<>();

  private final long earlyLimitBytes;
  private long earlyBytes;
  private @Nullable Promise<Void> room;
  private long heldBytes;
  private int awaitedCount;

  /** The first generation whose result has not come. */
  private long next;

  private long released = -1;
  private long lastArrival = -1;
  private long calls;
  private int deferredArrivals;
  private boolean absent;
  private boolean closing;
  private @Nullable Outcome broken;
  private @Nullable RuntimeException ended;

  BarrierMember(Port port, int barrier, long earlyLimitBytes, Consumer<ToOwner> owner) {
    this.earlyLimitBytes = earlyLimitBytes;
    this.port = port;
    this.barrier = barrier;
    this.owner = owner;
  }

  public int id() {
    return barrier;
  }

  public long nextArrival() {
    return lastArrival + 1;
  }

  /** Returns how many generations this member has arrived at beyond those that are complete. */
  public long lead() {
    return broken != null ? 0 : lastArrival - next;
  }

  public void checkAlive() {
    if (ended != null) {
      throw Failure.copyOf(ended);
    }
  }

  /** Returns what to wait for before asking again, or null if the owner has room for an arrival. */
  public @Nullable Promise<Void> room(long generation, Result value) {
    if (!isEarly(generation) || earlyBytes == 0 || earlyBytes + charge(value) <= earlyLimitBytes) {
      return null;
    }
    if (room == null) {
      String call =
          "arrive, until generation %s of a barrier is complete (%s)"
              .formatted(next, Setting.BARRIER_BYTES.key());
      room = new Promise<>(port.scope(), () -> WaitReason.of(call, List.of()));
    }
    return room;
  }

  private boolean isEarly(long generation) {
    return broken == null && generation - next >= BarrierState.NEAR_GENERATIONS;
  }

  private static long charge(Result value) {
    return ARRIVAL_BYTES + value.footprint();
  }

  private void makeRoom() {
    while (!early.isEmpty() && (early.firstKey() < next || broken != null)) {
      earlyBytes -= early.pollFirstEntry().getValue();
    }
    Promise<Void> wanted = room;
    room = null;
    if (wanted != null) {
      wanted.settle(Outcome.DONE);
    }
  }

  public void arrive(long generation, Result value) {
    lastArrival = Math.max(lastArrival, generation);
    send(generation, calls++, value);
  }

  private void send(long generation, long call, Result value) {
    if (isEarly(generation)) {
      early.merge(generation, charge(value), Long::sum);
      earlyBytes += charge(value);
    }
    if (broken == null) {
      owner.accept(new BarrierMessage.Arrive(barrier, generation, call, value, released));
    }
  }

  public void arriveAfter(long generation, Result value, Promise<?> after) {
    port.checkRoom(deferredArrivals, "deferred arrivals");
    lastArrival = Math.max(lastArrival, generation);
    long call = calls++;
    deferredArrivals++;
    Runnable unused =
        after.then(
            port.scope(),
            () -> {
              Result failure = after.hasFailed() ? after.settledOutcome().wire() : null;
              send(generation, call, failure != null ? failure : value);
              if (--deferredArrivals == 0 && closing) {
                owner.accept(new BarrierMessage.Close(barrier));
              }
            });
  }

  public void adjust(int request, long generation, int delta) {
    owner.accept(new BarrierMessage.Adjust(barrier, request, generation, delta));
  }

  public <T> Promise<T> result(long generation) {
    Result result = held.get(generation);
    if (result != null) {
      return Promise.settled(port.scope(), Outcome.of(result));
    }
    if (generation <= released || (generation < next && broken == null)) {
      throw new IllegalStateException(
          "rank %s has released generation %s of this barrier".formatted(port.rank(), generation));
    }
    return await(generation);
  }

  /** Like {@link #result}, for a generation that this member is about to arrive at. */
  public <T> Promise<T> await(long generation) {
    Result result = held.get(generation);
    Outcome known = result != null ? Outcome.of(result) : broken;
    if (known != null) {
      return Promise.settled(port.scope(), known);
    }
    if (generation < next) {
      return result(generation);
    }
    port.checkRoom(awaitedCount, "barrier results");
    Promise<T> promise =
        new Promise<>(
            port.scope(),
            () -> WaitReason.of("generation " + generation + " of a barrier", List.of())) {
          @Override
          public Object affinity() {
            return BarrierMember.this;
          }
        };
    awaited.computeIfAbsent(generation, g -> new ArrayList<>(1)).add(promise);
    awaitedCount++;
    return promise;
  }

  /** Releases here; the owner hears of it with the next arrival. */
  public void releaseQuietly(long generation) {
    released = Math.max(released, generation);
    while (!held.isEmpty() && held.firstKey() <= released) {
      dropOldest();
    }
  }

  public void release(long generation) {
    releaseQuietly(generation);
    owner.accept(new BarrierMessage.Release(barrier, released));
  }

  /** The program has returned, so the owner need keep no result for this member. */
  void leave() {
    if (!absent) {
      absent = true;
      owner.accept(new BarrierMessage.Release(barrier, Long.MAX_VALUE));
    }
  }

  public void close() {
    if (!closing && ended == null) {
      closing = true;
      absent = true;
      owner.accept(
          deferredArrivals == 0
              ? new BarrierMessage.Close(barrier)
              : new BarrierMessage.Release(barrier, Long.MAX_VALUE));
    }
  }

  void onTrigger(Trigger trigger) {
    long generation = trigger.first();
    for (Result result : trigger.results()) {
      if (generation >= next && broken == null) {
        next = generation + 1;
        if (generation > released) {
          held.put(generation, result);
          heldBytes += result.footprint();
        }
        List<Promise<?>> promises = awaited.remove(generation);
        if (promises != null) {
          awaitedCount -= promises.size();
          promises.forEach(promise -> promise.settle(Outcome.of(result)));
        }
      }
      generation++;
    }
    makeRoom();
    while (absent && heldBytes > UNREQUESTED_BYTES && held.size() > 1) {
      dropOldest();
    }
  }

  private void dropOldest() {
    heldBytes -= held.pollFirstEntry().getValue().footprint();
  }

  void onBroken(Broken message) {
    breakWith(message.failure());
  }

  void breakWith(Failure failure) {
    breakWith(Outcome.of(Result.failed(failure)));
  }

  void end(RuntimeException cause) {
    ended = cause;
    held.clear();
    breakWith(Outcome.refused(cause));
  }

  private void breakWith(Outcome failure) {
    if (broken == null) {
      broken = failure;
      makeRoom();
      for (Map.Entry<Long, List<Promise<?>>> entry; (entry = awaited.pollFirstEntry()) != null; ) {
        entry.getValue().forEach(promise -> promise.settle(failure));
      }
    }
  }
}
