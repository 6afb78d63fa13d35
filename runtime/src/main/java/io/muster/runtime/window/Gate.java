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
 *
 * <p>A JVM that was only paused may be declared dead, and then run on until it notices. Its
 * messages are dropped, and likewise the target {@linkplain #bar bars} it from the gate.
 */
final class Gate {
  /**
   * After this many spins a waiter sets {@link #wanted}. The next thread to come yields to it for
   * as many.
   */
  private static final int TURN_SPINS = 32;

  private static final int SPINS_PER_YIELD = 512;
  private static final int MAX_SPINS = 2048;

  private final Words words;
  private final int holder;

  /**
   * The word by which a waiter asks for a turn. Without it, a long transfer would keep the gate.
   */
  private final int wanted;

  /**
   * The word with a bit for each barred JVM, by its index modulo 64. A live JVM that shares its bit
   * with a dead one falls back to messages.
   */
  private final int barred;

  Gate() {
    this(new Words(), Words.PADDING);
  }

  /** The gate is the three words from {@code first} on. */
  Gate(Words words, int first) {
    this.words = words;
    this.holder = first;
    this.wanted = first + 1;
    this.barred = first + 2;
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

  /** Does nothing if the holder was declared dead meanwhile, and another JVM has taken the gate. */
  void leave(long signature) {
    boolean unused = words.compareAndSet(holder, signature, 0);
  }

  /** Keeps a JVM from going by load and store. Only its index in the signature counts. */
  void bar(long signature) {
    for (long old = 0; !words.compareAndSet(barred, old, old | 1L << signature); ) {
      old = words.get(barred);
    }
  }

  boolean isBarred(long signature) {
    return (words.get(barred) & 1L << signature) != 0;
  }
}
