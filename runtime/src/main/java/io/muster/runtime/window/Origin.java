package io.muster.runtime.window;

import io.muster.MismatchException;
import io.muster.runtime.control.Port;
import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Operator;
import io.muster.runtime.data.Span;
import io.muster.runtime.event.Outcome;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.WaitReason;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.transport.Kind;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One member's operations on one target in one window, in order.
 *
 * <p>The target reads a get's data only as the link has room, so that it never holds a copy. A
 * later write must not change that data meanwhile, so it waits here until the gets before it are
 * answered. A get-and-accumulate both reads and writes, so it sends each piece only when the one
 * before has been answered.
 *
 * <p>A target that cannot get a region's {@link Gate} turns the rest of the request away, and every
 * later one of the same <em>attempt</em> on that region. This class then waits for the remaining
 * replies, and sends all that is unfinished again, in order, as the next attempt. So the target
 * neither waits nor keeps any data while a stopped process holds a gate.
 *
 * <p>An operation may have begun by load and store. Each method takes the number of elements that
 * are {@code applied} already. Guarded by the runtime's lock, except as noted.
 */
public final class Origin {
  private static final int MAX_UNSEEN_FAILURES = 16;

  /** About what it takes the target to keep a reply. Only one reply at a time holds data. */
  private static final int REPLY_BYTES = 256;

  private final Port port;
  private final Windows windows;
  private final int target;
  private final long maxUnfinished;
  private final Set<Access<?>> unfinished = new LinkedHashSet<>();
  private final ArrayDeque<Access<?>> heldBack = new ArrayDeque<>();
  private final ArrayDeque<Flush> flushes = new ArrayDeque<>();
  private final List<Promise<?>> failed = new ArrayList<>(0);
  private int getsUnderWay;
  private int requestsUnderWay;
  private int attempt;
  private boolean turnedAway;
  private long issued;

  // Both are written last in each change, so a thread that reads one sees the rest of that change.
  private volatile boolean idle = true;
  private volatile boolean anyFailed;

  private record Flush(long through, Promise<Void> promise) {}

  Origin(Port port, Windows windows, int target) {
    this.port = port;
    this.windows = windows;
    this.target = target;
    this.maxUnfinished = port.scope().settings().number(Setting.QUEUE_BYTES) / REPLY_BYTES;
  }

  /** The data arrives in {@code landing}, and goes on to {@code into} once it is all there. */
  public Promise<Void> get(RegionId from, long offset, Span into, Span landing, int applied) {
    Access<Void> access = new Access<>(port, this, from, Kind.GET);
    access.into = into;
    access.landing = landing;
    access.applied = applied;
    access.request.type = into.type();
    return issue(access, offset, into.type(), into.length());
  }

  public Promise<Void> accumulate(Span data, RegionId to, long offset, Operator op, int applied) {
    Access<Void> access = new Access<>(port, this, to, Kind.ACCUMULATE);
    access.operands = data;
    access.applied = applied;
    access.request.code = (byte) op.ordinal();
    return issue(access, offset, data.type(), data.length());
  }

  /** The old values pass through {@code landing}, as those of a get do. */
  public Promise<Void> getAndAccumulate(
      Span data, Span previous, Span landing, RegionId to, long offset, Operator op, int applied) {
    Access<Void> access = new Access<>(port, this, to, Kind.GET_AND_ACCUMULATE);
    access.operands = data;
    access.into = previous;
    access.landing = landing;
    access.applied = applied;
    access.request.code = (byte) op.ordinal();
    return issue(access, offset, data.type(), data.length());
  }

  public Promise<Long> fetchAndOp(long value, RegionId to, long offset, Operator op) {
    return atomic(Kind.FETCH_AND_OP, new long[] {value}, to, offset, op);
  }

  public Promise<Long> compareAndExchange(long expected, long value, RegionId to, long offset) {
    return atomic(
        Kind.COMPARE_AND_EXCHANGE, new long[] {value, expected}, to, offset, Operator.REPLACE);
  }

  private Promise<Long> atomic(Kind kind, long[] operands, RegionId to, long offset, Operator op) {
    Access<Long> access = new Access<>(port, this, to, kind);
    access.request.carry(Span.of(operands), 0, operands.length);
    access.request.code = (byte) op.ordinal();
    return issue(access, offset, to.type().isInteger() ? to.type() : ElementType.LONG, 1);
  }

  private <T> Promise<T> issue(Access<T> access, long offset, ElementType type, int length) {
    RuntimeException refusal = refusal(access.region, offset, type, length);
    if (refusal != null) {
      settle(access, Outcome.failed(refusal));
      return access;
    }
    access.request.token = windows.enter(access);
    access.offset = (int) offset;
    access.number = ++issued;
    idle = false;
    unfinished.add(access);
    heldBack.add(access);
    release();
    return access;
  }

  private @Nullable RuntimeException refusal(
      RegionId region, long offset, ElementType type, int length) {
    if (type != region.type()) {
      return new MismatchException("elements of type %s do not fit a %s".formatted(type, region));
    }
    if (!region.holds(offset, length)) {
      return new IllegalArgumentException(
          "%s elements from offset %s lie outside a %s".formatted(length, offset, region));
    }
    return port.isFailed(target) ? port.deathOf(target) : null;
  }

  private void release() {
    for (Access<?> next;
        !turnedAway && (next = heldBack.peek()) != null && (next.isGet() || getsUnderWay == 0); ) {
      next.loadNextPiece(attempt);
      if (!next.hasMorePieces()) {
        heldBack.remove();
      }
      getsUnderWay += next.returnsData() ? 1 : 0;
      requestsUnderWay++;
      port.mailbox().send(target, next.request);
    }
  }

  void onReply(Access<?> access, Outcome outcome) {
    if (!unfinished.contains(access)) {
      return;
    }
    if (access.hasMorePieces() && !outcome.hasFailed()) {
      access.onPieceApplied();
    } else {
      if (access.hasMorePieces()) {
        heldBack.remove(access);
      }
      unfinished.remove(access);
      windows.leave(access);
      settle(access, outcome);
    }
    afterReply(access);
  }

  /** The target has applied only so many elements of what was last sent. */
  void onTurnedAway(Access<?> access, int applied) {
    if (unfinished.contains(access)) {
      access.applied += applied;
      turnedAway = true;
      afterReply(access);
    }
  }

  private void afterReply(Access<?> access) {
    getsUnderWay -= access.returnsData() ? 1 : 0;
    if (--requestsUnderWay == 0 && turnedAway) {
      turnedAway = false;
      attempt++;
      heldBack.clear();
      heldBack.addAll(unfinished);
    }
    release();
    settleFlushes();
  }

  void fail(RuntimeException cause) {
    heldBack.clear();
    getsUnderWay = 0;
    requestsUnderWay = 0;
    turnedAway = false;
    for (Access<?> access : unfinished) {
      windows.leave(access);
      settle(access, Outcome.failed(cause));
    }
    unfinished.clear();
    settleFlushes();
  }

  private void settle(Access<?> access, Outcome outcome) {
    // A target may refuse a write before all of it has left.
    access.request.withdraw();
    if (access.landing != access.into && !outcome.hasFailed() && !access.isSettled()) {
      Span.copy(access.landing, 0, access.into, 0, access.into.length());
    }
    access.into = Span.EMPTY;
    access.landing = Span.EMPTY;
    access.operands = Span.EMPTY;
    if (outcome.hasFailed()) {
      failed.removeIf(Promise::isObserved);
      if (failed.size() < MAX_UNSEEN_FAILURES) {
        failed.add(access);
      } else {
        access.attend();
      }
      anyFailed = true;
    }
    access.settle(outcome);
  }

  /** Returns what settles when the target has room for more operations, or null if it has now. */
  public @Nullable Promise<Void> room() {
    if (unfinished.size() < maxUnfinished) {
      return null;
    }
    String call =
        "a window operation, until rank %s answers earlier ones (%s)"
            .formatted(target, Setting.QUEUE_BYTES.key());
    Promise<Void> room =
        new Promise<>(port.scope(), () -> WaitReason.of(call, port.ids(List.of(target))));
    flushes.add(new Flush(issued - maxUnfinished / 2, room));
    settleFlushes();
    return room;
  }

  /** Returns an event for the end, by success or failure, of every operation issued so far. */
  public Promise<Void> flush() {
    Promise<Void> promise =
        new Promise<>(
            port.scope(), () -> WaitReason.of("flush(" + target + ")", port.ids(List.of(target))));
    flushes.add(new Flush(issued, promise));
    settleFlushes();
    return promise;
  }

  /** Waits, even if interrupted, for the end of every operation issued so far. */
  void drain() {
    port.scope().driver().awaitUninterruptibly(flush());
  }

  /** Needs no lock. Tells whether every operation has ended, so that none can be overtaken. */
  public boolean isIdle() {
    return idle;
  }

  /** Needs no lock. Tells whether a flush would have nothing to wait for and nothing to report. */
  public boolean isFlushed() {
    return idle && !anyFailed;
  }

  private void settleFlushes() {
    long oldest = unfinished.isEmpty() ? Long.MAX_VALUE : unfinished.iterator().next().number;
    if (unfinished.isEmpty()) {
      idle = true;
    }
    while (!flushes.isEmpty() && flushes.element().through() < oldest) {
      flushes.remove().promise().settle(Outcome.DONE);
    }
  }

  /** Returns, once, a failed operation whose event nobody has looked at. */
  public @Nullable Promise<?> takeUnseenFailure() {
    Promise<?> unseen = failed.stream().filter(p -> !p.isObserved()).findFirst().orElse(null);
    // The caller throws only one failure, and the others count as reported with it.
    failed.forEach(Promise::attend);
    failed.clear();
    anyFailed = false;
    return unseen;
  }

  int target() {
    return target;
  }
}
