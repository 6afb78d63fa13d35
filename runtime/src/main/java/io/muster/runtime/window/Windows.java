package io.muster.runtime.window;

import io.muster.runtime.control.Port;
import io.muster.runtime.control.Protocol;
import io.muster.runtime.control.Requests;
import io.muster.runtime.control.Tokens;
import io.muster.runtime.data.FrameBuffer;
import io.muster.runtime.data.ScratchPool;
import io.muster.runtime.data.Span;
import io.muster.runtime.event.Outcome;
import io.muster.runtime.event.Result;
import io.muster.runtime.transport.Header;
import io.muster.runtime.transport.Kind;
import io.muster.runtime.transport.Sink;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntPredicate;

/**
 * The windows of one communicator. A window has no state at a target but its attached regions and,
 * while someone holds it, its lock; so there is nothing that an empty or a closed one could lack.
 */
public final class Windows implements Protocol {
  private final Port port;
  private final Requests requests;
  private final Exposure exposure;
  private final Tokens<Access<?>> accesses = new Tokens<>();
  private final Map<Integer, LockQueue> locks = new HashMap<>();
  private int nextId;

  public Windows(Port port, Requests requests, ScratchPool scratch) {
    this.port = port;
    this.requests = requests;
    this.exposure = new Exposure(port, scratch);
  }

  /** Every member calls it in the same order, and so gets the same id. */
  public int create() {
    return nextId++;
  }

  public Origin newOrigin(int target) {
    return new Origin(port, this, target);
  }

  public int attach(Span memory) {
    return exposure.attach(memory);
  }

  public void detach(int serial) {
    exposure.detach(serial);
  }

  int enter(Access<?> access) {
    port.checkRoom(accesses.size(), "window operations");
    return accesses.add(access);
  }

  void leave(Access<?> access) {
    accesses.remove(access.request.token);
  }

  public int pending() {
    return accesses.size();
  }

  public Sink open(Header header) {
    if (header.kind != Kind.WINDOW_REPLY) {
      return port.isFailed(header.source) ? Sink.DISCARD : exposure.open(header);
    }
    Access<?> access = accesses.get(header.token);
    if (access == null) {
      return Sink.DISCARD;
    }
    return new Sink() {
      @Override
      public void accept(FrameBuffer frame, int at, int index, int count) {
        access.accept(frame, at, index, count);
      }

      @Override
      public void complete() {
        access.origin.onReply(access, outcome(access, header));
      }
    };
  }

  private static Outcome outcome(Access<?> access, Header reply) {
    if (reply.code == Exposure.DETACHED) {
      return Outcome.failed(new IllegalStateException("this " + access.region + " is detached"));
    }
    return access.isAtomic() ? Outcome.value(reply.stamp) : Outcome.DONE;
  }

  public void onMessage(int source, LockMessage message) {
    if (message instanceof LockMessage.Acquire acquire) {
      LockQueue.Claim claim = new LockQueue.Claim(source, acquire.request(), acquire.shared());
      change(acquire.window(), lock -> lock.acquire(claim));
    } else if (message instanceof LockMessage.Unlock unlock) {
      change(
          unlock.window(),
          lock -> lock.release(c -> c.rank() == source && c.request() == unlock.request()));
    }
  }

  private void change(int window, Function<LockQueue, List<LockQueue.Claim>> change) {
    LockQueue lock = locks.computeIfAbsent(window, id -> new LockQueue());
    change.apply(lock).forEach(claim -> requests.reply(claim.rank(), claim.request(), Result.NULL));
    if (lock.isIdle()) {
      locks.remove(window);
    }
  }

  /** Returns, by id, each rank that waits for a lock here and the ranks that hold that lock. */
  public Map<Integer, List<Integer>> lockWaits() {
    Map<Integer, List<Integer>> waits = new HashMap<>();
    for (LockQueue lock : locks.values()) {
      List<Integer> holders = ids(lock.holders());
      ids(lock.waiting()).forEach(waiter -> waits.put(waiter, holders));
    }
    return waits;
  }

  private List<Integer> ids(List<LockQueue.Claim> claims) {
    return port.ids(claims.stream().map(LockQueue.Claim::rank).toList());
  }

  @Override
  public void onDeath(int rank) {
    if (accesses.size() > 0) {
      fail(target -> target == rank, port.deathOf(rank));
    }
    for (int id : List.copyOf(locks.keySet())) {
      change(id, lock -> lock.release(c -> c.rank() == rank));
    }
  }

  @Override
  public void onEnd(RuntimeException cause) {
    exposure.detachAll();
    locks.clear();
    fail(target -> true, cause);
  }

  private void fail(IntPredicate targets, RuntimeException cause) {
    accesses.all().stream()
        .map(access -> access.origin)
        .distinct()
        .filter(origin -> targets.test(origin.target()))
        .forEach(origin -> origin.fail(cause));
  }
}
