package io.muster.runtime.facade;

import io.muster.DeadlockException;
import io.muster.Event;
import io.muster.Op;
import io.muster.Region;
import io.muster.Slice;
import io.muster.WaitInterruptedException;
import io.muster.Window;
import io.muster.runtime.collective.CollectiveKind;
import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Elements;
import io.muster.runtime.data.Operator;
import io.muster.runtime.data.Reduction;
import io.muster.runtime.data.Span;
import io.muster.runtime.event.Outcome;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.WaitReason;
import io.muster.runtime.run.Neighbourhood;
import io.muster.runtime.window.Attachment;
import io.muster.runtime.window.OpenWindow;
import io.muster.runtime.window.Origin;
import io.muster.runtime.window.OriginLock;
import io.muster.runtime.window.RegionId;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Window} in a user's hands.
 *
 * <p>The caller's thread first tries to do an operation by load and store ({@link Attachment}),
 * with no lock of the runtime. It does so only if the arguments are in order, and if this member
 * has no message under way that the operation could overtake. Whatever is left goes by message
 * ({@link Origin}), under the lock. Only that second way reports errors, so they are the same
 * wherever the memory is.
 */
final class WindowFacade extends Facade implements Window {

  private final int id;
  private final long communicator;
  private final OpenWindow window;
  private final CommunicatorFacade fences;
  private final CollectiveCall fence;

  /** An event that is already done. Every direct operation that has no value returns this one. */
  private final Event<Void> done;

  /** Whether an operation has gone by message since a flush last found nothing outstanding. */
  private volatile boolean anyUnflushed;

  private boolean hasWarnedOfUnshared;

  WindowFacade(Endpoint endpoint, int id) {
    super(endpoint, "window");
    this.id = id;
    this.communicator = endpoint.name().endpoint() * 1_000_003 + endpoint.name().jvm();
    this.window =
        driver.lockedGet(
            () -> endpoint.protocols.serving().windows.begin(id, new Neighbourhood(endpoint)));
    this.fences = new CommunicatorFacade(endpoint, true, repaired -> {});
    this.fence = CollectiveCall.meeting(CollectiveKind.FENCE, id);
    this.done = Promise.settled(rankRun, Outcome.DONE);
  }

  /**
   * Makes the tests of {@link #check} without the lock. Returns false if {@code check} might throw.
   */
  private boolean passesCheck() {
    if (!window.isLive() || (!ofTask && rankRun.hasReturned() && !driver.onWorker())) {
      return false;
    }
    if (!ofTask && !rankRun.hasCommunicated) {
      rankRun.hasCommunicated = true;
    }
    return true;
  }

  @Override
  public ByteBuffer allocate(int bytes) {
    locked(this::check);
    return window.allocate(bytes, why -> locked(() -> warnOfUnshared(why)));
  }

  private void warnOfUnshared(String why) {
    if (!hasWarnedOfUnshared) {
      hasWarnedOfUnshared = true;
      warn(
          "rank %s cannot share the memory that it allocates, so other JVMs reach it by messages: %s"
              .formatted(rankRun.id(), why));
    }
  }

  @Override
  public Optional<ByteBuffer> view(Region region) {
    RegionId named = regionOf(region);
    if (!passesCheck()) {
      locked(this::check);
    }
    return Optional.ofNullable(near(named)).map(memory -> memory.view(named));
  }

  @Override
  public Region attach(Slice memory) {
    Span span = span(memory).writable();
    return locked(
        () -> {
          check();
          return window.attach(communicator, span);
        });
  }

  @Override
  public void detach(Region region) {
    RegionId own = regionOf(region);
    if (own.rank() != endpoint.rank()) {
      throw new IllegalArgumentException(
          "rank %s cannot detach a %s".formatted(endpoint.rank(), own));
    }
    if (!window.detach(own.serial())) {
      throw new IllegalStateException("this " + own + " is detached already");
    }
  }

  @Override
  public Event<Void> get(Region from, long offset, Slice into) {
    Span span = span(into).writable();
    RegionId region = regionOf(from);
    Attachment near = near(region);
    Span landing = span.length() == 1 ? span : apartFromTarget(span, region, near, offset);
    int applied = transfer(near, region, offset, landing, landing, null, Operator.REPLACE);
    return isAll(applied, span)
        ? land(landing, span)
        : send(region, origin -> origin.get(region, offset, span, landing, applied));
  }

  @Override
  public Event<Void> put(Slice data, Region to, long offset) {
    return accumulate(span(data), regionOf(to), offset, Operator.REPLACE);
  }

  @Override
  public Event<Void> accumulate(Slice data, Region to, long offset, Op op) {
    Span span = span(data);
    return accumulate(span, regionOf(to), offset, builtIn(op, span.type()));
  }

  private Event<Void> accumulate(Span data, RegionId region, long offset, Operator op) {
    Attachment near = near(region);
    Span operands = data.length() == 1 ? data : apartFromTarget(data, region, near, offset);
    int applied = transfer(near, region, offset, operands, null, operands, op);
    return isAll(applied, data)
        ? done
        : send(region, origin -> origin.accumulate(operands, region, offset, op, applied));
  }

  @Override
  public Event<Void> getAndAccumulate(Slice data, Slice previous, Region to, long offset, Op op) {
    Span into = span(previous).writable();
    Span given = apart(span(data), into);
    RegionId region = regionOf(to);
    if (given.type() != into.type() || given.length() != into.length()) {
      throw new IllegalArgumentException(
          "the data is %s, but the slice for what was there before is %s".formatted(given, into));
    }
    Operator operator = builtIn(op, into.type());
    Attachment near = near(region);
    Span operands = apartFromTarget(given, region, near, offset);
    Span landing = apartFromTarget(into, region, near, offset);
    int applied = transfer(near, region, offset, into, landing, operands, operator);
    return isAll(applied, into)
        ? land(landing, into)
        : send(
            region,
            origin ->
                origin.getAndAccumulate(
                    operands, into, landing, region, offset, operator, applied));
  }

  /** Returns a region's memory, or null if it is out of this JVM's reach. */
  private @Nullable Attachment near(RegionId region) {
    return window.reaches(region.rank()) ? window.route(region.rank()).find(region) : null;
  }

  /** Returns the span, or a copy if it may overlap the part of the region that is used. */
  private Span apartFromTarget(Span span, RegionId region, @Nullable Attachment near, long offset) {
    if (near == null) {
      // Only the target knows which bytes the region covers, so it may cover all of the span.
      return region.sharesAllocationWith(span) ? apart(span, span) : span;
    }
    Span memory = near.memory();
    return memory == null
            || offset < 0
            || offset > memory.length() - span.length()
            || Elements.areApart(span, memory)
        ? span
        : apart(span, memory.range((int) offset, span.length()));
  }

  private boolean mayGoDirect(RegionId region, long offset, int length) {
    return region.holds(offset, length)
        && window.route(region.rank()).origin.isIdle()
        && passesCheck();
  }

  /** Does as much of an operation as it can by load and store. Returns how many elements it did. */
  private int transfer(
      @Nullable Attachment near,
      RegionId region,
      long offset,
      Span shape,
      @Nullable Span previous,
      @Nullable Span operands,
      Operator op) {
    if (near == null
        || shape.type() != region.type()
        || !mayGoDirect(region, offset, shape.length())) {
      return 0;
    }
    try {
      return near.transfer((int) offset, shape.length(), previous, operands, op);
    } catch (VirtualMachineError e) {
      driver.root.failure = e;
      throw e;
    }
  }

  /**
   * Tells whether the whole operation was done directly. An empty operation never was, since only a
   * message can check its region.
   */
  private static boolean isAll(int applied, Span span) {
    return applied > 0 && applied == span.length();
  }

  private Event<Void> land(Span landing, Span into) {
    if (landing != into) {
      Span.copy(landing, 0, into, 0, into.length());
    }
    return done;
  }

  @Override
  public Event<Long> fetchAndOp(long value, Region to, long offset, Op op) {
    Operator operator = builtIn(op, ElementType.LONG);
    RegionId region = regionOf(to);
    if (!operator.wraps() || !hasAllBits(region.type(), value)) {
      checkFits("value", value, region);
    }
    Event<Long> direct = update(region, offset, operator, value, false, 0);
    return direct != null
        ? direct
        : send(region, origin -> origin.fetchAndOp(value, region, offset, operator));
  }

  @Override
  public Event<Long> compareAndExchange(long expected, long value, Region to, long offset) {
    RegionId region = regionOf(to);
    checkFits("expected value", expected, region);
    checkFits("value", value, region);
    Event<Long> direct = update(region, offset, Operator.REPLACE, value, true, expected);
    return direct != null
        ? direct
        : send(region, origin -> origin.compareAndExchange(expected, value, region, offset));
  }

  /** Changes one integer directly, or returns null if that is left for a message. */
  private @Nullable Event<Long> update(
      RegionId region, long offset, Operator op, long value, boolean compares, long expected) {
    Attachment near = near(region);
    if (near == null || !region.type().isInteger() || !mayGoDirect(region, offset, 1)) {
      return null;
    }
    try {
      Long old = near.updateAtOnce((int) offset, op, value, compares, expected);
      return old == null ? null : Promise.settled(rankRun, Outcome.value(old));
    } catch (VirtualMachineError e) {
      driver.root.failure = e;
      throw e;
    }
  }

  /** Tells whether a value fits the type's width, as 0x80 does a byte's and -1 does a char's. */
  private static boolean hasAllBits(ElementType type, long value) {
    long beyond = value >> Math.min(Long.SIZE - 1, Byte.SIZE * type.bytes(1));
    return beyond == 0 || beyond == -1;
  }

  private static void checkFits(String role, long value, RegionId region) {
    if (!region.type().holds(value)) {
      throw new IllegalArgumentException(
          "the %s %s does not fit the elements of a %s".formatted(role, value, region));
    }
  }

  private <T> Event<T> send(RegionId region, Function<Origin, Promise<T>> operation) {
    return locked(
        () -> {
          pace(() -> endpoint.protocols.serving().windows.pending() > MAX_AHEAD);
          check();
          Origin origin = window.route(region.rank()).origin;
          if (endpoint.protocols.serving().throttle.await(origin.room())) {
            check();
          }
          if (!anyUnflushed) {
            anyUnflushed = true;
          }
          return operation.apply(origin);
        });
  }

  @Override
  public void flush(int rank) {
    Origin origin = window.route(member(rank, "the target")).origin;
    if (!origin.isFlushed() || !window.reaches(rank) || !passesCheck()) {
      flush(List.of(origin));
      locked(
          () -> {
            if (endpoint.isFailed(rank)) {
              throw endpoint.deathOf(rank);
            }
          });
    }
    // Without this fence, a later load from a view could overtake this rank's stores.
    VarHandle.fullFence();
  }

  @Override
  public void flush() {
    if (anyUnflushed || !passesCheck()) {
      flush(locked(window::origins));
    }
    VarHandle.fullFence();
  }

  private void flush(List<Origin> origins) {
    awaitOperations(origins);
    locked(this::check);
    throwUnseenFailure(origins);
  }

  private void awaitOperations(List<Origin> origins) {
    List<Promise<Void>> flushes =
        locked(
            () -> {
              check();
              return origins.stream().map(Origin::flush).toList();
            });
    flushes.forEach(flushed -> await(flushed, "flush"));
  }

  private void throwUnseenFailure(List<Origin> origins) {
    Promise<?> failed = locked(() -> takeUnseenFailure(origins));
    if (failed != null) {
      failed.await();
    }
  }

  private @Nullable Promise<?> takeUnseenFailure(List<Origin> origins) {
    for (Origin origin : origins) {
      Promise<?> failed = origin.takeUnseenFailure();
      if (failed != null) {
        return failed;
      }
    }
    anyUnflushed = !window.isFlushed();
    return null;
  }

  /**
   * The other members wait for this member. So it throws only after it has joined the collective or
   * has revoked the communicator.
   */
  @Override
  public void fence() {
    if (!anyUnflushed && passesCheck()) {
      fences.run(fence);
      return;
    }
    List<Origin> origins = locked(window::origins);
    try {
      awaitOperations(origins);
    } catch (WaitInterruptedException | DeadlockException stopped) {
      locked(() -> endpoint.revoke(stopped));
      throw stopped;
    }
    fences.run(fence);
    throwUnseenFailure(origins);
  }

  @Override
  public Lock lock(int rank) {
    return acquire(member(rank, "the target"), false);
  }

  @Override
  public Lock lockShared(int rank) {
    return acquire(member(rank, "the target"), true);
  }

  /**
   * Takes the locks in rank order. In any other order, two such calls and two exclusive locks could
   * deadlock.
   */
  @Override
  public Lock lockAll() {
    List<OriginLock.Hold> holds = new ArrayList<>(endpoint.size());
    Lock all =
        () -> {
          holds.forEach(OriginLock.Hold::flush);
          holds.forEach(Lock::close);
        };
    try {
      for (int target = 0; target < endpoint.size(); target++) {
        holds.add(acquire(target, true));
      }
      return all;
    } catch (RuntimeException e) {
      all.close();
      throw e;
    }
  }

  private OriginLock.Hold acquire(int target, boolean shared) {
    OriginLock lock = window.route(target).lock;
    OriginLock.Hold hold = window.reaches(target) && passesCheck() ? lock.tryLock(shared) : null;
    return hold != null ? hold : acquireByMessage(lock, target, shared);
  }

  private OriginLock.Hold acquireByMessage(OriginLock lock, int target, boolean shared) {
    String call = shared ? "lockShared" : "lock";
    Promise<Void> grant =
        new Promise<>(
            rankRun, () -> WaitReason.of(call + "(" + target + ")", endpoint.ids(List.of(target))));
    OriginLock.Hold hold =
        locked(
            () -> {
              check();
              return lock.ask(shared, grant);
            });
    try {
      await(grant, call);
      return hold;
    } catch (RuntimeException e) {
      hold.close();
      throw e;
    }
  }

  @Override
  public void close() {
    locked(
        () -> {
          closed = true;
        });
    window.close();
  }

  private void warn(String message) {
    rankRun.engine().host().warn(message);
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
