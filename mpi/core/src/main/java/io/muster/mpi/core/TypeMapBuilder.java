package io.muster.mpi.core;

import io.muster.mpi.core.TypeMap.Bounds;
import io.muster.mpi.core.TypeMap.Run;
import java.util.ArrayList;
import java.util.List;

/** Lays out blocks of older datatypes, joins the runs that touch, and works out the bounds. */
final class TypeMapBuilder {
  private final Basic ifEmpty;
  private final List<Run> runs = new ArrayList<>();
  private long lower = Long.MAX_VALUE;
  private long upper = Long.MIN_VALUE;
  private boolean lowerMarked;
  private boolean upperMarked;

  TypeMapBuilder(Basic ifEmpty) {
    this.ifEmpty = ifEmpty;
  }

  /** Adds {@code count} items of a type, the first at byte {@code displacement}. */
  TypeMapBuilder add(TypeMap type, long displacement, int count) {
    if (count < 0) {
      throw ErrorClass.COUNT.error("a block cannot have %s items", count);
    }
    Bounds bounds = type.bounds();
    if (count == 0 || (type.size() == 0 && !bounds.lowerMarked() && !bounds.upperMarked())) {
      return this;
    }
    long last = displacement + (count - 1) * type.extent();
    widenDown(Math.min(displacement, last) + bounds.lower(), bounds.lowerMarked());
    widenUp(Math.max(displacement, last) + bounds.upper(), bounds.upperMarked());
    if (type.isDense() && type.size() > 0) {
      append(displacement, count * type.wireLength(), type.wire());
    } else if (type.size() > 0) {
      for (int item = 0; item < count; item++) {
        for (Run run : type.runs()) {
          append(displacement + item * type.extent() + run.start(), run.length(), run.basic());
        }
      }
    }
    return this;
  }

  private void widenDown(long bound, boolean marked) {
    if (marked == lowerMarked) {
      lower = Math.min(lower, bound);
    } else if (marked) {
      lower = bound;
      lowerMarked = true;
    }
  }

  private void widenUp(long bound, boolean marked) {
    if (marked == upperMarked) {
      upper = Math.max(upper, bound);
    } else if (marked) {
      upper = bound;
      upperMarked = true;
    }
  }

  private void append(long start, long length, Basic basic) {
    Run last = runs.isEmpty() ? null : runs.get(runs.size() - 1);
    if (last != null && last.basic() == basic && last.start() + last.bytes() == start) {
      runs.set(
          runs.size() - 1, new Run(last.start(), Data.toLength(last.length() + length), basic));
    } else {
      runs.add(new Run(start, Data.toLength(length), basic));
    }
  }

  TypeMapBuilder pad() {
    if (!upperMarked && !runs.isEmpty()) {
      int widest = runs.stream().mapToInt(run -> run.basic().bytes()).max().orElseThrow();
      upper += Math.floorMod(lower - upper, widest);
    }
    return this;
  }

  TypeMap build() {
    boolean empty = lower == Long.MAX_VALUE;
    return new TypeMap(
        runs, new Bounds(empty ? 0 : lower, empty ? 0 : upper, lowerMarked, upperMarked), ifEmpty);
  }
}
