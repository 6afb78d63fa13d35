package io.muster.runtime.window;

import io.muster.runtime.control.Port;
import io.muster.runtime.window.LockQueue.Claim;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The lock on one member's part of one window, at that member. Between two steps, the lock's state
 * is either all in its {@link LockQueue} or all in its {@link LockWord}. Each step seizes the word,
 * changes the queue, and gives the word back if nobody waits and every holder has a seat. Guarded
 * by the runtime's lock.
 */
final class TargetLock {
  private final Port port;
  private final LockQueue queue = new LockQueue();

  /** The rank in each seat. */
  private final List<Integer> seats = new ArrayList<>(0);

  private @Nullable AllocatedMemory memory;
  private @Nullable LockWord word;

  TargetLock(Port port) {
    this.port = port;
  }

  /**
   * Gives a rank a seat, and returns the message that says so. Returns null if the rank has one
   * already, or none is left.
   */
  LockMessage.@Nullable Seat seat(int rank, OpenWindow window) {
    if (seats.contains(rank) || seats.size() == LockWord.SEATS) {
      return null;
    }
    if (memory == null) {
      memory = window.allocateLockWord();
      word = new LockWord(memory);
    }
    seats.add(rank);
    return new LockMessage.Seat(window.id, memory.address(), seats.size() - 1);
  }

  /** Takes one step, and returns the claims that it has granted. */
  List<Claim> change(Function<LockQueue, List<Claim>> change) {
    seize();
    List<Claim> granted = change.apply(queue);
    giveBack();
    return granted;
  }

  /**
   * Moves the word's holders into the queue. It leaves out dead ranks, since a thread of one may
   * have taken the word after the death was dealt with.
   */
  private void seize() {
    long holders = word == null ? 0 : word.seize();
    for (int seat = 0; seat < seats.size(); seat++) {
      if ((holders & 1L << seat) != 0 && !port.isFailed(seats.get(seat))) {
        queue.acquire(new Claim(seats.get(seat), 0, (holders & LockWord.EXCLUSIVE) == 0, true));
      }
    }
  }

  private void giveBack() {
    if (word == null || queue.hasWaiters()) {
      return;
    }
    long holders = 0;
    for (Claim claim : queue.holders()) {
      int seat = claim.seated() ? seats.indexOf(claim.rank()) : -1;
      if (seat < 0) {
        return;
      }
      holders |= LockWord.held(seat, claim.shared());
    }
    queue.release(claim -> true);
    word.giveBack(holders);
  }

  /** Seizes the word for good, so that this lock goes by message from now on. */
  void dropWord() {
    seize();
    word = null;
    memory = null;
    seats.clear();
  }

  /** Tells whether there is nothing here to keep. */
  boolean isBlank() {
    return word == null && queue.isIdle();
  }

  LockQueue queue() {
    return queue;
  }
}
