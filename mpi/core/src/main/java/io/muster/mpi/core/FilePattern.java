package io.muster.mpi.core;

import io.muster.mpi.core.TypeMap.Run;
import java.util.Arrays;
import java.util.List;

/**
 * What MPI calls a file view: a pattern of runs that repeats along a file from some byte on. A rank
 * sees only the bytes of those runs, one after another, and its offsets count units of them.
 */
public final class FilePattern {
  public static final FilePattern WHOLE =
      new FilePattern(0, TypeMap.of(Basic.BYTE), TypeMap.of(Basic.BYTE));

  /** Bytes that lie side by side in the file. */
  record Stretch(long position, long bytes) {}

  private final long start;
  private final long unitBytes;
  private final TypeMap pattern;

  /** How many visible bytes of one pattern come before each run. */
  private final long[] before;

  public FilePattern(long start, TypeMap unit, TypeMap pattern) {
    if (start < 0) {
      throw ErrorClass.ARG.error("a view cannot start at byte %s", start);
    } else if (unit.size() == 0 || pattern.size() % unit.size() != 0) {
      throw ErrorClass.TYPE.error("a view's file type must be made of its elementary type");
    }
    this.start = start;
    this.unitBytes = unit.size();
    this.pattern = pattern;
    List<Run> runs = pattern.runs();
    before = new long[runs.size()];
    for (int run = 0; run < before.length; run++) {
      before[run] = run == 0 ? 0 : before[run - 1] + runs.get(run - 1).bytes();
      if (runs.get(run).start() < (run == 0 ? 0 : runs.get(run - 1).start())
          || pattern.extent() <= 0) {
        throw ErrorClass.TYPE.error("the displacements of a file type must rise from 0 or more");
      }
    }
  }

  long unitBytes() {
    return unitBytes;
  }

  /**
   * Returns where a visible byte lies in the file, and how many visible bytes lie side by side from
   * there.
   */
  Stretch at(long visible) {
    if (pattern.size() == 0) {
      throw ErrorClass.TYPE.error("this rank's view of the file is empty");
    } else if (pattern.isDense()) {
      return new Stretch(start + visible, Long.MAX_VALUE);
    }
    long within = visible % pattern.size();
    int found = Arrays.binarySearch(before, within);
    int index = found >= 0 ? found : -found - 2;
    Run run = pattern.runs().get(index);
    long skipped = within - before[index];
    return new Stretch(
        start + visible / pattern.size() * pattern.extent() + run.start() + skipped,
        run.bytes() - skipped);
  }

  /** Returns the first offset that lies beyond a file of that size. */
  long end(long fileBytes) {
    if (pattern.size() == 0) {
      return 0;
    }
    long low = 0;
    long high = (fileBytes / pattern.extent() + 1) * (pattern.size() / unitBytes);
    while (low < high) {
      long middle = (low + high) >>> 1;
      if (at(middle * unitBytes).position() < fileBytes) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
