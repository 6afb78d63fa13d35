package io.muster.runtime.data;

import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Exactly which elements some spans cover, so that two faces of one array are seen to be apart
 * though they interleave. It takes eight bytes for each run.
 */
public final class Footprint {
  private final IdentityHashMap<Object, Extents> byOrigin = new IdentityHashMap<>();

  private interface RunTest {
    boolean holds(Object origin, int position, int count);
  }

  /** The runs in one array or buffer, each a position above a count. */
  private static final class Extents {
    long[] runs = new long[1];
    int size;

    void add(int position, int count) {
      if (size == runs.length) {
        runs = Arrays.copyOf(runs, 2 * size);
      }
      runs[size++] = (long) position << 32 | count;
    }

    long start(int run) {
      return runs[run] >> 32;
    }

    long end(int run) {
      return start(run) + (int) runs[run];
    }
  }

  public Footprint(List<Span> spans) {
    for (Span span : spans) {
      anyRun(
          span,
          0,
          span.length(),
          (origin, position, count) -> {
            byOrigin.computeIfAbsent(origin, unused -> new Extents()).add(position, count);
            return false;
          });
    }
    byOrigin.values().forEach(extents -> Arrays.sort(extents.runs, 0, extents.size));
  }

  public boolean overlapsItself() {
    for (Extents extents : byOrigin.values()) {
      for (int run = 1; run < extents.size; run++) {
        if (extents.start(run) < extents.end(run - 1)) {
          return true;
        }
      }
    }
    return false;
  }

  /** Tells whether a span shares an element with this footprint, which must not overlap itself. */
  public boolean overlaps(Span span) {
    return anyRun(
        span,
        0,
        span.length(),
        (origin, position, count) -> {
          Extents extents = byOrigin.get(origin);
          if (extents == null) {
            return false;
          }
          // No run is empty, so this key is never found.
          long end = (long) (position + count) << 32;
          int lastBefore = -Arrays.binarySearch(extents.runs, 0, extents.size, end) - 2;
          return lastBefore >= 0 && extents.end(lastBefore) > position;
        });
  }

  /** Tells whether two spans view any one array or buffer, which is quicker to find out. */
  static boolean shareOrigin(Span one, Span other) {
    if (!(one.memory instanceof Parts)) {
      return anyOrigin(other, origin -> origin == one.origin);
    } else if (!(other.memory instanceof Parts)) {
      return shareOrigin(other, one);
    }
    Set<Object> origins = Collections.newSetFromMap(new IdentityHashMap<>());
    anyOrigin(
        one,
        origin -> {
          origins.add(origin);
          return false;
        });
    return anyOrigin(other, origins::contains);
  }

  private static boolean anyOrigin(Span span, Predicate<Object> test) {
    return span.memory instanceof Parts parts
        ? parts.spans().stream().anyMatch(part -> anyOrigin(part, test))
        : test.test(span.origin);
  }

  private static boolean anyRun(Span span, int index, int count, RunTest test) {
    for (int done = 0, run; done < count; done += run) {
      int position = span.position(index + done);
      run = span.run(index + done, count - done);
      if (span.memory instanceof Parts parts) {
        int part = parts.find(position);
        run = Math.min(run, parts.start(part + 1) - position);
        if (anyRun(parts.span(part), position - parts.start(part), run, test)) {
          return true;
        }
      } else if (test.holds(span.origin, position, run)) {
        return true;
      }
    }
    return false;
  }
}
