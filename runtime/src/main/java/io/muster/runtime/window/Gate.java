package io.muster.runtime.window;

import java.util.function.LongPredicate;

/**
 * A spin lock on attached memory, which the threads of several processes may share. Whoever changes
 * the memory holds its gate, be that an origin that goes by load and store or the target that
 * applies a message. This makes accumulates atomic.
 *
 * <p>A holder moves one small piece of data, and neither waits nor takes a lock meanwhile. But its
 * process may be stopped or killed, so nobody waits for a gate for long: {@link #enter} gives up,
 * and the caller tries again later. The gate holds the {@linkplain Vicinity#signature signature} of
 * the holder's JVM, so that a survivor can open a gate that a dead JVM has left shut.
 */
final class Gate {
  /** A waiter asks for its turn after so many spins, and a newcomer then stands back as long. */
  private static final int TURN_SPINS = 32;

  private static final int SPINS_PER_YIELD = 512;
  private static final int MAX_SPINS = 2048;

  private final Words words;
  private final int holder;

  /** Set by a waiter, or else a thread that moves piece after piece would keep the gate. */
  private final int wanted;

  Gate() {
    this(new Words(), Words.PADDED_PAIR);
  }

  /** The gate is the two words from {@code first} on. */
  Gate(Words words, int first) {
    this.words = words;
    this.holder = first;
    this.wanted = first + 1;
  }

  /** Tells whether the caller has got the gate. It gives up after about 100 µs of its own time. */
  boolean enter(long signature) {
    return (words.get(wanted) == 0 && words.compareAndSet(holder, 0, signature))
        || contend(signature);
  }

  private boolean contend(long signature) {
    if (words.get(wanted) != 0) {
      words.setRelease(wanted, 0);
      for (int spins = 0; spins < TURN_SPINS && words.get(holder) == 0; spins++) {
        Thread.onSpinWait();
      }
    }
    for (int spins = 1; spins < MAX_SPINS; spins++) {
      if (words.get(holder) == 0 && words.compareAndSet(holder, 0, signature)) {
        return true;
      } else if (spins % SPINS_PER_YIELD == 0) {
        Thread.yield();
      } else if (spins % TURN_SPINS == 0) {
        words.setRelease(wanted, 1);
      } else {
        Thread.onSpinWait();
      }
    }
    return false;
  }

  /** Like {@link #enter}, but it takes the gate from a holder that is dead. */
  boolean enterOrTakeOver(long signature, LongPredicate isGone) {
    if (enter(signature)) {
      return true;
    }
    long other = words.get(holder);
    return (other == 0 || isGone.test(other)) && words.compareAndSet(holder, other, signature);
  }

  void leave() {
    words.setRelease(holder, 0);
  }
}
