package io.muster.runtime.collective;

import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.ScratchPool;
import io.muster.runtime.data.Span;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The spans that one {@link Schedule} works on. An instruction names a span by a number, so that
 * the same instructions can serve a later call with other spans. The call's input is 0, its output
 * is 1, and its scratch spans follow. Any other span gets a negative number, which is valid only
 * until the schedule's current stage ends.
 */
final class Operands {
  private static final int FIRST_SCRATCH = 2;

  /** The most scratch spans that any algorithm borrows. */
  private static final int MAX_SCRATCH = 3;

  private final ScratchPool pool;
  private final Span[] spans = new Span[FIRST_SCRATCH + MAX_SCRATCH];
  private final int[] scratchLengths = new int[MAX_SCRATCH];
  private final List<Span> others = new ArrayList<>(0);
  private int count = FIRST_SCRATCH;

  Operands(ScratchPool pool) {
    this.pool = pool;
    Arrays.fill(spans, Span.EMPTY);
  }

  void bind(Span in, Span out) {
    spans[0] = in;
    spans[1] = out;
  }

  Span borrow(ElementType type, int length) {
    Span span = pool.take(type, length);
    scratchLengths[count - FIRST_SCRATCH] = length;
    spans[count++] = span;
    return span;
  }

  /** Returns how many elements were asked for in each {@link #borrow}. */
  int[] scratchLengths() {
    return Arrays.copyOf(scratchLengths, count - FIRST_SCRATCH);
  }

  int numberOf(Span span) {
    for (int i = 0; i < count; i++) {
      if (spans[i] == span) {
        return i;
      }
    }
    others.add(span);
    return -others.size();
  }

  Span get(int number) {
    return number >= 0 ? spans[number] : others.get(~number);
  }

  /** Tells whether the instructions use only the input, the output and scratch. */
  boolean areReplaceable() {
    return others.isEmpty();
  }

  void endStage() {
    others.clear();
  }

  /** Returns the scratch to its pool, and lets go of the user's memory. */
  void release() {
    while (count > FIRST_SCRATCH) {
      pool.give(spans[--count]);
      spans[count] = Span.EMPTY;
    }
    bind(Span.EMPTY, Span.EMPTY);
  }
}
