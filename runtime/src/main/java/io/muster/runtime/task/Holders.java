package io.muster.runtime.task;

import io.muster.runtime.event.Result;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.LongSupplier;

/**
 * The origin's record of which members hold its large values. For each value it has a key, and the
 * members that have computed the value or been sent it. A member may have dropped the value since,
 * and then fetches it again. An entry lasts as long as an event or a task refers to the value.
 */
final class Holders {
  private final LongSupplier keys;
  private final Map<Result, Holding> byValue = new WeakHashMap<>();

  record Holding(long key, BitSet ranks) {
    /** Records a holder, and returns false if that rank was recorded before. */
    boolean add(int rank) {
      boolean fresh = !ranks.get(rank);
      ranks.set(rank);
      return fresh;
    }
  }

  Holders(LongSupplier keys) {
    this.keys = keys;
  }

  long newKey() {
    return keys.getAsLong();
  }

  boolean isEmpty() {
    return byValue.isEmpty();
  }

  Holding of(Result value) {
    return byValue.computeIfAbsent(value, first -> new Holding(newKey(), new BitSet()));
  }

  /** Records that the rank that ran a task holds the result. The result's key is the task's id. */
  void onResult(Result value, long task, int rank) {
    byValue.computeIfAbsent(value, first -> new Holding(task, new BitSet())).add(rank);
  }

  /** Returns how many bytes of these values a rank holds. */
  long bytesAt(int rank, List<Result> values) {
    long bytes = 0;
    for (int i = 0; i < values.size(); i++) {
      Result value = values.get(i);
      if (value.isLarge() && of(value).ranks().get(rank)) {
        bytes += value.footprint();
      }
    }
    return bytes;
  }

  /** Returns the ranks that hold any of these values. */
  BitSet ofAny(List<Result> values) {
    BitSet ranks = new BitSet(0);
    for (int i = 0; i < values.size(); i++) {
      if (values.get(i).isLarge()) {
        ranks.or(of(values.get(i)).ranks());
      }
    }
    return ranks;
  }
}
