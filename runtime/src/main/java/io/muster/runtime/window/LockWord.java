package io.muster.runtime.window;

/**
 * A window's lock as one word, which the ranks of the target's host change themselves while nobody
 * has to wait. Each such rank has a <em>seat</em>: a bit that is set while it holds the lock.
 *
 * <p>Anyone who must wait, or has no seat, sends a message. The target then <em>seizes</em> the
 * word, and moves its holders into a {@link LockQueue}. Nobody else can change a seized word, so
 * nobody can overtake a waiter, and the holders unlock by message. See {@link TargetLock} and
 * {@link OriginLock} for the two sides.
 */
final class LockWord {
  static final int SEATS = 62;
  static final long EXCLUSIVE = 1L << SEATS;
  private static final long SEIZED = 1L << (SEATS + 1);

  private final Words words;

  LockWord(AllocatedMemory allocation) {
    words = allocation.words;
  }

  static long held(int seat, boolean shared) {
    return 1L << seat | (shared ? 0 : EXCLUSIVE);
  }

  boolean tryLock(int seat, boolean shared) {
    long inTheWay = shared ? SEIZED | EXCLUSIVE | 1L << seat : -1;
    for (long old; ((old = words.get(AllocatedMemory.LOCK_WORD)) & inTheWay) == 0; ) {
      if (words.compareAndSet(AllocatedMemory.LOCK_WORD, old, old | held(seat, shared))) {
        return true;
      }
    }
    return false;
  }

  /** Fails if the target has seized the word. */
  boolean tryUnlock(int seat) {
    for (long old; ((old = words.get(AllocatedMemory.LOCK_WORD)) & 1L << seat) != 0; ) {
      if (words.compareAndSet(AllocatedMemory.LOCK_WORD, old, old & ~held(seat, false))) {
        return true;
      }
    }
    return false;
  }

  /** For the target. Returns the holders, or 0 if the word was seized already. */
  long seize() {
    return words.getAndSet(AllocatedMemory.LOCK_WORD, SEIZED) & ~SEIZED;
  }

  /** For the target, which has seized the word. */
  void giveBack(long holders) {
    words.setRelease(AllocatedMemory.LOCK_WORD, holders);
  }
}
