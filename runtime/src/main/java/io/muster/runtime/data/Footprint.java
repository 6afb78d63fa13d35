package io.muster.runtime.data;

import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;

/**
 * Exactly which bytes some spans cover. With it, two interleaved parts of one array are seen to be
 * apart, and two views of one buffer are seen to overlap. It takes 16 bytes for each run of
 * adjacent elements.
 *
 * <p>Memory whose {@link Backing} is unknown counts as overlapping any other span, but never makes
 * {@link #overlapsItself} true.
 */
public final class Footprint {
  private final IdentityHashMap<Object, Extents> byBacking = new IdentityHashMap<>();
  private boolean hasUnknown;

  private interface RunTest {
    boolean holds(Object backing, long start, long end);
  }

  /**
   * The runs in one backing. Starts and ends are sorted separately, since the tests for overlap
   * need not know which end belongs to which start.
   */
  private static final class Extents {
    long[] starts = new long[1];
    long[] ends = new long[1];
    int size;

    void add(long start, long end) {
      if (size == starts.length) {
        starts = Arrays.copyOf(starts, 2 * size);
        ends = Arrays.copyOf(ends, 2 * size);
      }
      starts[size] = start;
      ends[size++] = end;
    }

    void sort() {
      Arrays.sort(starts, 0, size);
      Arrays.sort(ends, 0, size);
    }

    /** Tells whether any run begins before {@code end} and ends after {@code start}. */
    boolean overlaps(long start, long end) {
      return countBelow(starts, end) > countBelow(ends, start + 1);
    }

    private int countBelow(long[] sorted, long limit) {
      int low = 0;
      for (int high = size; low < high; ) {
        int middle = (low + high) >>> 1;
        if (sorted[middle] < limit) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      return low;
    }
  }

  public Footprint(List<Span> spans) {
    for (Span span : spans) {
      anyRun(
          span,
          0,
          span.length(),
          (backing, start, end) -> {
            if (backing == Backing.UNKNOWN) {
              hasUnknown = true;
            } else {
              byBacking.computeIfAbsent(backing, unused -> new Extents()).add(start, end);
            }
            return false;
          });
    }
    byBacking.values().forEach(Extents::sort);
  }

  public boolean overlapsItself() {
    for (Extents extents : byBacking.values()) {
      for (int run = 1; run < extents.size; run++) {
        if (extents.starts[run] < extents.ends[run - 1]) {
          return true;
        }
      }
    }
    return false;
  }

  /** Tells whether a span shares a byte with this footprint. */
  public boolean overlaps(Span span) {
    return anyRun(
        span,
        0,
        span.length(),
        (backing, start, end) -> {
          Extents extents = byBacking.get(backing);
          return hasUnknown
              || backing == Backing.UNKNOWN
              || (extents != null && extents.overlaps(start, end));
        });
  }

  /** Tells whether two spans share a byte. */
  public static boolean overlap(Span one, Span other) {
    return mayOverlap(one, other) && new Footprint(List.of(one)).overlaps(other);
  }

  /**
   * A quicker test, which never misses an overlap but may report a false one. It ignores the gaps
   * between a span's first and last byte in each array or buffer.
   */
  static boolean mayOverlap(Span one, Span other) {
    if (one.length() == 0 || other.length() == 0) {
      return false;
    } else if (one.memory instanceof Parts parts) {
      return other.memory instanceof Parts others
          ? others.mayOverlap(parts)
          : parts.mayOverlap(other);
    } else if (other.memory instanceof Parts) {
      return mayOverlap(other, one);
    }
    Object backing = Backing.of(one.memory);
    Object others = Backing.of(other.memory);
    if (backing == Backing.UNKNOWN || others == Backing.UNKNOWN) {
      return true;
    } else if (backing != others) {
      return false;
    }
    long start = Backing.offsetOf(one.memory, backing) + one.type().bytes(one.base());
    long otherStart = Backing.offsetOf(other.memory, backing) + other.type().bytes(other.base());
    return start + one.type().bytes(one.reach()) > otherStart
        && otherStart + other.type().bytes(other.reach()) > start;
  }

  private static boolean anyRun(Span span, int index, int count, RunTest test) {
    Object backing = Backing.of(span.memory);
    long offset = backing == Backing.UNKNOWN ? 0 : Backing.offsetOf(span.memory, backing);
    for (int done = 0, run; done < count; done += run) {
      int position = span.position(index + done);
      run = span.run(index + done, count - done);
      if (span.memory instanceof Parts parts) {
        int part = parts.find(position);
        run = Math.min(run, parts.start(part + 1) - position);
        if (anyRun(parts.span(part), position - parts.start(part), run, test)) {
          return true;
        }
      } else {
        long start = offset + span.type().bytes(position);
        if (test.holds(backing, start, start + span.type().bytes(run))) {
          return true;
        }
      }
    }
    return false;
  }
}
