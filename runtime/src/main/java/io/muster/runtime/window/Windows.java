package io.muster.runtime.window;

import io.muster.runtime.control.Port;
import io.muster.runtime.control.Protocol;
import io.muster.runtime.control.Requests;
import io.muster.runtime.control.Tokens;
import io.muster.runtime.data.FrameBuffer;
import io.muster.runtime.data.ScratchPool;
import io.muster.runtime.event.Outcome;
import io.muster.runtime.event.Result;
import io.muster.runtime.transport.Header;
import io.muster.runtime.transport.Kind;
import io.muster.runtime.transport.Sink;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One member's windows on one communicator. It routes each message: a request to {@link Exposure},
 * a reply to the {@link Origin} that asked, and a lock message to a {@link TargetLock}.
 *
 * <p>A target needs no state for a message except the region that it names, or the lock while
 * someone holds it. So a message for an empty or a closed window is handled like any other. Guarded
 * by the runtime's lock, except as noted.
 */
public final class Windows implements Protocol {
  final Requests requests;
  final Exposure exposure;

  private final Port port;
  private final Tokens<Access<?>> accesses = new Tokens<>();
  private final Map<Integer, OpenWindow> open = new HashMap<>();
  private final Map<Integer, TargetLock> locks = new HashMap<>();
  private int nextId;
  private boolean ended;

  /** Null until a member dies. Threads read it without the lock, so a death replaces it. */
  private volatile @Nullable BitSet dead;

  public Windows(Port port, Requests requests, ScratchPool scratch) {
    this.port = port;
    this.requests = requests;
    this.exposure = new Exposure(port, scratch);
  }

  /** Every member calls it in the same order, and so gets the same id. */
  public int create() {
    return nextId++;
  }

  /** Returns this member's part of the window that {@link #create} has given that id. */
  public OpenWindow begin(int id, Vicinity vicinity) {
    OpenWindow window = new OpenWindow(port, this, id, vicinity);
    if (ended) {
      window.end();
    } else {
      open.put(id, window);
    }
    return window;
  }

  void onClosed(int id) {
    open.remove(id);
    TargetLock lock = locks.get(id);
    if (lock != null) {
      lock.dropWord();
      change(id, queue -> List.of());
    }
  }

  /** Returns a window's regions by serial, for another rank of this JVM to read without a lock. */
  @Nullable Map<Integer, Attachment> attachedTo(int id) {
    OpenWindow window = open.get(id);
    return window == null ? null : window.attached;
  }

  /** Needs no lock. */
  boolean isDead(int rank) {
    BitSet known = dead;
    return known != null && known.get(rank);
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
        if (header.code == Exposure.TURNED_AWAY) {
          access.origin.onTurnedAway(access, (int) header.stamp);
        } else {
          access.origin.onReply(access, outcome(access, header));
        }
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
    int id = message.window();
    OpenWindow window = open.get(id);
    if (message instanceof LockMessage.Acquire acquire) {
      LockMessage seat =
          acquire.seated() && window != null ? lockOf(id).seat(source, window) : null;
      if (seat != null) {
        port.sendControl(source, seat);
      }
      LockQueue.Claim claim =
          new LockQueue.Claim(source, acquire.request(), acquire.shared(), acquire.seated());
      change(id, queue -> queue.acquire(claim));
    } else if (message instanceof LockMessage.Unlock unlock) {
      change(id, queue -> queue.release(claim -> claim.rank() == source && ends(unlock, claim)));
    } else if (message instanceof LockMessage.Seat seat && window != null) {
      window.onSeat(source, seat);
    }
  }

  private static boolean ends(LockMessage.Unlock unlock, LockQueue.Claim claim) {
    return unlock.seated()
        ? claim.seated()
        : !claim.seated() && claim.request() == unlock.request();
  }

  private TargetLock lockOf(int window) {
    return locks.computeIfAbsent(window, id -> new TargetLock(port));
  }

  private void change(int window, Function<LockQueue, List<LockQueue.Claim>> change) {
    TargetLock lock = lockOf(window);
    lock.change(change)
        .forEach(claim -> requests.reply(claim.rank(), claim.request(), Result.NULL));
    if (lock.isBlank()) {
      locks.remove(window);
    }
  }

  /** Returns, by id, each rank that waits for a lock here and the ranks that hold that lock. */
  public Map<Integer, List<Integer>> lockWaits() {
    Map<Integer, List<Integer>> waits = new HashMap<>();
    for (TargetLock lock : locks.values()) {
      List<Integer> holders = ids(lock.queue().holders());
      ids(lock.queue().waiting()).forEach(waiter -> waits.put(waiter, holders));
    }
    return waits;
  }

  private List<Integer> ids(List<LockQueue.Claim> claims) {
    return port.ids(claims.stream().map(LockQueue.Claim::rank).toList());
  }

  @Override
  public void onDeath(int rank) {
    BitSet known = dead;
    BitSet more = known == null ? new BitSet() : BitSet.valueOf(known.toLongArray());
    more.set(rank);
    dead = more;
    open.values().forEach(window -> window.onDeath(rank));
    if (accesses.size() > 0) {
      fail(target -> target == rank, port.deathOf(rank));
    }
    for (int id : List.copyOf(locks.keySet())) {
      change(id, lock -> lock.release(c -> c.rank() == rank));
    }
  }

  @Override
  public void onEnd(RuntimeException cause) {
    ended = true;
    open.values().forEach(OpenWindow::end);
    open.clear();
    exposure.detachAll();
    locks.values().forEach(TargetLock::dropWord);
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
