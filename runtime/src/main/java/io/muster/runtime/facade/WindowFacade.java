package io.muster.runtime.facade;

import io.muster.DeadlockException;
import io.muster.Event;
import io.muster.Op;
import io.muster.Region;
import io.muster.Slice;
import io.muster.WaitInterruptedException;
import io.muster.Window;
import io.muster.runtime.collective.Call;
import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Operator;
import io.muster.runtime.data.Reduction;
import io.muster.runtime.data.Span;
import io.muster.runtime.event.Outcome;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.WaitReason;
import io.muster.runtime.window.LockMessage;
import io.muster.runtime.window.Origin;
import io.muster.runtime.window.RegionId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A {@link Window} in a user's hands. It knows what this rank has attached, started and locked. */
final class WindowFacade extends Facade implements Window {

  private final int id;
  private final long communicator;
  private final CommunicatorFacade fences;
  private final Map<Integer, Span> attached = new HashMap<>();
  private final Map<Integer, Origin> origins = new HashMap<>();
  private final Set<Held> locks = new HashSet<>();

  WindowFacade(Endpoint endpoint, int id) {
    super(endpoint, "window");
    this.id = id;
    this.communicator = endpoint.name().endpoint() * 1_000_003 + endpoint.name().jvm();
    this.fences = new CommunicatorFacade(endpoint, true, repaired -> {});
  }

  @Override
  public Region attach(Slice memory) {
    Span span = span(memory).writable();
    return locked(
        () -> {
          check();
          int serial = endpoint.protocols.windows.attach(span);
          attached.put(serial, span);
          return new RegionId(
              communicator, id, endpoint.rank(), serial, span.length(), span.type());
        });
  }

  @Override
  public void detach(Region region) {
    RegionId own = regionOf(region);
    if (own.rank() != endpoint.rank()) {
      throw new IllegalArgumentException(
          "rank %d cannot detach a %s".formatted(endpoint.rank(), own));
    }
    locked(
        () -> {
          if (attached.remove(own.serial()) == null) {
            throw new IllegalStateException("this " + own + " is detached already");
          }
          endpoint.protocols.windows.detach(own.serial());
        });
  }

  @Override
  public Event<Void> get(Region from, long offset, Slice into) {
    Span span = span(into).writable();
    Span landing = apartFromTarget(span, from, offset);
    return access(from, (origin, region) -> origin.get(region, offset, span, landing));
  }

  @Override
  public Event<Void> put(Slice data, Region to, long offset) {
    return accumulate(data, to, offset, Op.REPLACE);
  }

  @Override
  public Event<Void> accumulate(Slice data, Region to, long offset, Op op) {
    Span span = apartFromTarget(span(data), to, offset);
    Operator operator = builtIn(op, span.type());
    return access(to, (origin, region) -> origin.accumulate(span, region, offset, operator));
  }

  @Override
  public Event<Void> getAndAccumulate(Slice data, Slice previous, Region to, long offset, Op op) {
    Span into = span(previous).writable();
    Span operands = apartFromTarget(apart(span(data), into), to, offset);
    if (operands.type() != into.type() || operands.length() != into.length()) {
      throw new IllegalArgumentException(
          "the data is %s, but the slice for what was there before is %s"
              .formatted(operands, into));
    }
    Operator operator = builtIn(op, into.type());
    Span landing = apartFromTarget(into, to, offset);
    return access(
        to,
        (origin, region) ->
            origin.getAndAccumulate(operands, into, landing, region, offset, operator));
  }

  /** Returns the span, or a copy if it overlaps the part of this rank's own region that is used. */
  private Span apartFromTarget(Span span, Region target, long offset) {
    RegionId region = regionOf(target);
    Span own =
        region.rank() == endpoint.rank() ? locked(() -> attached.get(region.serial())) : null;
    return own == null || offset < 0 || offset > own.length() - span.length()
        ? span
        : apart(span, own.range((int) offset, span.length()));
  }

  @Override
  public Event<Long> fetchAndOp(long value, Region to, long offset, Op op) {
    Operator operator = builtIn(op, ElementType.LONG);
    if (!operator.wraps() || !hasAllBits(regionOf(to).type(), value)) {
      checkFits("value", value, to);
    }
    return access(to, (origin, region) -> origin.fetchAndOp(value, region, offset, operator));
  }

  @Override
  public Event<Long> compareAndExchange(long expected, long value, Region to, long offset) {
    checkFits("expected value", expected, to);
    checkFits("value", value, to);
    return access(
        to, (origin, region) -> origin.compareAndExchange(expected, value, region, offset));
  }

  /** A mask such as 0x80 for a byte, or a step of -1 for a char, loses nothing but its sign. */
  private static boolean hasAllBits(ElementType type, long value) {
    long beyond = value >> Math.min(Long.SIZE - 1, Byte.SIZE * type.bytes(1));
    return beyond == 0 || beyond == -1;
  }

  private void checkFits(String role, long value, Region target) {
    RegionId region = regionOf(target);
    if (!region.type().holds(value)) {
      throw new IllegalArgumentException(
          "the %s %d does not fit the elements of a %s".formatted(role, value, region));
    }
  }

  private <T> Event<T> access(Region target, BiFunction<Origin, RegionId, Promise<T>> operation) {
    RegionId region = regionOf(target);
    return locked(
        () -> {
          pace(() -> endpoint.protocols.windows.pending() > MAX_AHEAD);
          check();
          Origin origin =
              origins.computeIfAbsent(region.rank(), endpoint.protocols.windows::newOrigin);
          if (endpoint.protocols.throttle.await(origin.room())) {
            check();
          }
          return operation.apply(origin, region);
        });
  }

  @Override
  public void flush(int rank) {
    member(rank, "the target");
    flush(List.of(rank));
    locked(
        () -> {
          if (endpoint.isFailed(rank)) {
            throw endpoint.deathOf(rank);
          }
        });
  }

  @Override
  public void flush() {
    flush(targetsInUse());
  }

  private List<Integer> targetsInUse() {
    return locked(() -> List.copyOf(origins.keySet()));
  }

  private void flush(Collection<Integer> targets) {
    awaitOperations(targets);
    locked(this::check);
    throwUnseenFailure(targets);
  }

  private void awaitOperations(Collection<Integer> targets) {
    locked(this::check);
    for (Promise<Void> flushed : locked(() -> flushesOf(targets))) {
      await(flushed, "flush");
    }
  }

  private void throwUnseenFailure(Collection<Integer> targets) {
    Promise<?> failed = locked(() -> takeUnseenFailure(targets));
    if (failed != null) {
      failed.await();
    }
  }

  private List<Promise<Void>> flushesOf(Collection<Integer> targets) {
    return originsOf(targets).stream().map(Origin::flush).toList();
  }

  private List<Origin> originsOf(Collection<Integer> targets) {
    return targets.stream().map(origins::get).filter(Objects::nonNull).toList();
  }

  private @Nullable Promise<?> takeUnseenFailure(Collection<Integer> targets) {
    for (Origin origin : originsOf(targets)) {
      Promise<?> failed = origin.takeUnseenFailure();
      if (failed != null) {
        return failed;
      }
    }
    return null;
  }

  /** The others wait for this member, so it either meets them or revokes before it throws. */
  @Override
  public void fence() {
    List<Integer> targets = targetsInUse();
    try {
      awaitOperations(targets);
    } catch (WaitInterruptedException | DeadlockException stopped) {
      locked(() -> endpoint.revoke(stopped));
      throw stopped;
    }
    fences.run(CollectivePlan.meeting(Call.FENCE, id));
    throwUnseenFailure(targets);
  }

  @Override
  public Lock lock(int rank) {
    return acquire(List.of(member(rank, "the target")), false);
  }

  @Override
  public Lock lockShared(int rank) {
    return acquire(List.of(member(rank, "the target")), true);
  }

  /** In rank order, or else two of these and two exclusive locks could wait in a circle. */
  @Override
  public Lock lockAll() {
    return acquire(IntStream.range(0, endpoint.size()).boxed().toList(), true);
  }

  private Lock acquire(List<Integer> targets, boolean shared) {
    Held held = new Held();
    String call = shared ? "lockShared" : "lock";
    try {
      for (int target : targets) {
        Promise<Void> grant =
            new Promise<>(
                rankRun,
                () -> WaitReason.of(call + "(" + target + ")", endpoint.ids(List.of(target))));
        locked(
            () -> {
              check();
              int request = endpoint.protocols.requests.open(target, grant);
              held.requests.put(target, request);
              locks.add(held);
              endpoint.sendControl(target, new LockMessage.Acquire(id, request, shared));
            });
        await(grant, call);
      }
      return held;
    } catch (RuntimeException e) {
      held.close();
      throw e;
    }
  }

  private final class Held implements Lock {
    final Map<Integer, Integer> requests = new HashMap<>();

    @Override
    public void close() {
      locked(this::release);
    }

    void release() {
      flushesOf(List.copyOf(requests.keySet())).forEach(driver::awaitUninterruptibly);
      if (locks.remove(this)) {
        requests.forEach(
            (target, request) -> {
              endpoint.protocols.requests.settle(
                  request, Outcome.failed(new IllegalStateException("this window is closed")));
              endpoint.sendControl(target, new LockMessage.Unlock(id, request));
            });
      }
    }
  }

  @Override
  public void close() {
    Promise<?> failed =
        locked(
            () -> {
              closed = true;
              List<Integer> targets = List.copyOf(origins.keySet());
              flushesOf(targets).forEach(driver::awaitUninterruptibly);
              new ArrayList<>(locks).forEach(Held::release);
              attached.keySet().forEach(endpoint.protocols.windows::detach);
              attached.clear();
              return endpoint.refusal() != null || endpoint.hasFailures()
                  ? null
                  : takeUnseenFailure(targets);
            });
    try {
      if (failed != null) {
        failed.await();
      }
    } catch (RuntimeException unseen) {
      rankRun
          .engine()
          .host()
          .warn(
              "rank %d closed a window after an operation on it failed: %s"
                  .formatted(rankRun.id(), unseen.getMessage()));
    }
  }

  private RegionId regionOf(Region region) {
    if (region instanceof RegionId own
        && own.communicator() == communicator
        && own.window() == id) {
      return own;
    }
    throw new IllegalArgumentException("expected a region of this window, but got " + region);
  }

  private static Operator builtIn(Op op, ElementType type) {
    Reduction reduction = reduction(op);
    if (reduction.isCustom()) {
      throw new IllegalArgumentException("a window takes only built-in ops, not " + op);
    }
    return reduction.fitting(type).operator();
  }
}
