package io.muster.mpi.core;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.Slice;
import io.muster.Window;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The three ways in which MPI synchronizes a window: fences, locks, and post, start, complete and
 * wait. Muster's windows need no epochs, so these calls only have to wait for what MPI promises.
 * Threads may lock different ranks at once.
 */
public final class Epochs {
  private static final Slice NOTHING = Slice.of(new byte[0]);
  private static final int POSTED = 0;
  private static final int COMPLETED = 1;

  /** Stands for every rank among the keys of {@link #locks}. */
  private static final int ALL = -1;

  private final Context context;
  private final Communicator hidden;
  private final Window window;
  private final Map<Integer, Window.Lock> locks = new ConcurrentHashMap<>();
  private volatile int @Nullable [] targets;
  private volatile @Nullable List<Event<?>> completions;

  Epochs(Context context, Window window) {
    this.context = context;
    this.hidden = context.communicator();
    this.window = window;
  }

  public void fence() {
    window.fence();
  }

  public void lock(int rank, boolean exclusive) {
    if (rank != Communicator.NO_RANK) {
      if (locks.containsKey(context.peer(rank)) || locks.containsKey(ALL)) {
        throw ErrorClass.RMA_SYNC.error("this rank has locked rank %s already", rank);
      }
      locks.put(rank, exclusive ? window.lock(rank) : window.lockShared(rank));
    }
  }

  public void lockAll() {
    if (!locks.isEmpty()) {
      throw ErrorClass.RMA_SYNC.error("this rank holds a lock on the window already");
    }
    locks.put(ALL, window.lockAll());
  }

  public void unlock(int rank) {
    if (rank != Communicator.NO_RANK) {
      // Closing a lock reports no failure, so flush first.
      try (Window.Lock held = take(context.peer(rank))) {
        window.flush(rank);
      }
    }
  }

  public void unlockAll() {
    try (Window.Lock held = take(ALL)) {
      window.flush();
    }
  }

  private Window.Lock take(int rank) {
    Window.Lock lock = locks.remove(rank);
    if (lock == null) {
      throw ErrorClass.RMA_SYNC.error(
          "this rank has not locked %s", rank == ALL ? "all ranks" : "rank " + rank);
    }
    return lock;
  }

  public void flush(int rank) {
    if (rank != Communicator.NO_RANK) {
      window.flush(context.peer(rank));
    }
  }

  public void flush() {
    window.flush();
  }

  /** Orders this thread's own use of the window's memory with what other ranks have done to it. */
  public void sync() {
    VarHandle.fullFence();
  }

  /** Tells the origins that they may access this rank, which lets their {@link #start} return. */
  public void post(Members origins) {
    if (completions != null) {
      throw ErrorClass.RMA_SYNC.error("the last post has not been waited for");
    }
    int[] ranks = ranksOf(origins);
    completions =
        Arrays.stream(ranks)
            .<Event<?>>mapToObj(rank -> hidden.receiveAsync(NOTHING, rank, COMPLETED))
            .toList();
    tell(ranks, POSTED);
  }

  /** Waits until each rank of the group has called {@link #post}. */
  public void start(Members group) {
    if (targets != null) {
      throw ErrorClass.RMA_SYNC.error("the last start has not been completed");
    }
    int[] ranks = ranksOf(group);
    for (int rank : ranks) {
      hidden.receive(NOTHING, rank, POSTED);
    }
    targets = ranks;
  }

  public void complete() {
    int[] ranks = targets;
    if (ranks == null) {
      throw ErrorClass.RMA_SYNC.error("there is no start to complete");
    }
    targets = null;
    window.flush();
    tell(ranks, COMPLETED);
  }

  /**
   * Ends the last {@link #post} if all its origins have called {@link #complete}, and tells whether
   * they have.
   */
  public boolean endPost(boolean wait) {
    List<Event<?>> pending = completions;
    if (pending == null) {
      throw ErrorClass.RMA_SYNC.error("there is no post to wait for");
    } else if (!wait && !pending.stream().allMatch(Event::isDone)) {
      return false;
    }
    pending.forEach(Event::await);
    completions = null;
    return true;
  }

  private void tell(int[] ranks, int tag) {
    for (int rank : ranks) {
      hidden.sendAsync(NOTHING, rank, tag);
    }
  }

  private int[] ranksOf(Members group) {
    int[] ranks =
        IntStream.range(0, group.size())
            .map(member -> group.translate(member, context.members()))
            .toArray();
    if (Arrays.stream(ranks).anyMatch(rank -> rank == Members.NONE)) {
      throw ErrorClass.GROUP.error("the group has ranks that the window does not have");
    }
    return ranks;
  }
}
