package io.muster.runtime.checkpoint;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The plain values that a loop's functions capture, which tell apart the loops of one call site.
 * Each is a hash of where the value was found (its path) in the high bits, and of the value in the
 * low ones. A value is <em>direct</em> if a function holds it itself, or through records and other
 * functions, and not inside an ordinary object.
 *
 * @param entries sorted
 */
public record Captures(long[] entries) {
  public static final Captures NONE = new Captures(new long[0]);

  private static final int VALUE_BITS = 40;
  private static final long DIRECT = 1L << VALUE_BITS;

  /** Packs the two hashes into one entry. */
  public static long entry(long path, long value, boolean direct) {
    return (path << (VALUE_BITS + 1)) | (direct ? DIRECT : 0) | (value & (DIRECT - 1));
  }

  public static Captures of(LongStream entries) {
    return new Captures(entries.sorted().toArray());
  }

  /** Returns the values that both have. */
  public Captures sharedWith(Captures other) {
    return of(Arrays.stream(entries).filter(other::has));
  }

  Captures direct() {
    return of(Arrays.stream(entries).filter(entry -> (entry & DIRECT) != 0));
  }

  /** Returns the paths at which all these loops have a value, and not all the same one. */
  public static long[] varyingPaths(Collection<Captures> loops) {
    return loops.stream()
        .limit(1)
        .flatMapToLong(first -> Arrays.stream(first.entries))
        .filter(entry -> !loops.stream().allMatch(loop -> loop.has(entry)))
        .map(entry -> entry >>> VALUE_BITS)
        .filter(path -> loops.stream().allMatch(loop -> loop.indexOf(path) >= 0))
        .toArray();
  }

  /** Tells whether the other has the same values as this at those paths, which this must have. */
  public boolean agreesWith(Captures other, long[] paths) {
    for (long path : paths) {
      if (!other.has(entries[indexOf(path)])) {
        return false;
      }
    }
    return true;
  }

  /** Tells whether the two have different values at some path. */
  public boolean contradicts(Captures other) {
    return varyingPaths(List.of(this, other)).length > 0;
  }

  private boolean has(long entry) {
    return Arrays.binarySearch(entries, entry) >= 0;
  }

  private int indexOf(long path) {
    int found = Arrays.binarySearch(entries, path << VALUE_BITS);
    int index = found >= 0 ? found : -found - 1;
    return index < entries.length && entries[index] >>> VALUE_BITS == path ? index : -1;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Captures that && Arrays.equals(entries, that.entries);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(entries);
  }
}
