package io.muster.runtime.data;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/**
 * Copies between spans of any layout over any memory, in one pass over each.
 *
 * <p>Each step looks up where both spans stand, and then copies as much as one loop can: a series
 * of parts, a stretch of a {@linkplain Layout#table table}, a series of indexed blocks, or runs
 * that lie a stride apart. So the look-ups are paid once for many runs.
 */
final class SpanCopy {
  /** The table of positions 0, 1, 2 and so on, for a side whose elements lie side by side. */
  private static final int[] CONSECUTIVE = new int[Loops.TABLE_LENGTH];

  static {
    for (int n = 0; n < CONSECUTIVE.length; n++) {
      CONSECUTIVE[n] = n;
    }
  }

  private SpanCopy() {}

  static void copy(Span from, int fromIndex, Span to, int toIndex, int count) {
    if (count > 0 && from.isFlat() && to.isFlat()) {
      move(
          from.type(), from.memory, from.base() + fromIndex, to.memory, to.base() + toIndex, count);
      return;
    }
    for (int done = 0; done < count; ) {
      done += copySome(from, fromIndex + done, to, toIndex + done, count - done);
    }
  }

  /**
   * Copies as much as one loop can, and returns the number of elements. Each method that it calls
   * returns that number too.
   */
  private static int copySome(Span from, int fromIndex, Span to, int toIndex, int left) {
    if ((hasTable(from) || hasTable(to)) && isShallow(from) && isShallow(to)) {
      return copyTabled(from, fromIndex, to, toIndex, left);
    } else if (from.memory instanceof Parts || to.memory instanceof Parts) {
      return copyParts(from, fromIndex, to, toIndex, left);
    } else if (from.layout instanceof Layout.Indexed blocks && to.layout == null) {
      return copyBlocks(from, blocks, fromIndex, to, toIndex, left, true);
    } else if (to.layout instanceof Layout.Indexed blocks && from.layout == null) {
      return copyBlocks(to, blocks, toIndex, from, fromIndex, left, false);
    }
    return copyRuns(from, fromIndex, to, toIndex, left);
  }

  /** Where a copy stands in a series of spans, and how far it may go along them. */
  private record Place(Span[] spans, int number, int index, int room) {
    /**
     * Finds the place of an index. A span without parts counts as a series of one span. In a span
     * with parts, the room ends with the current run of the span's layout.
     */
    static Place of(Span span, int index, int atMost) {
      if (!(span.memory instanceof Parts parts)) {
        return new Place(new Span[] {span}, 0, index, atMost);
      }
      int position = span.position(index);
      int number = parts.find(position);
      return new Place(
          parts.array(), number, position - parts.start(number), span.run(index, atMost));
    }
  }

  private static int copyParts(Span from, int fromIndex, Span to, int toIndex, int left) {
    Place source = Place.of(from, fromIndex, left);
    Place target = Place.of(to, toIndex, left);
    int count = Math.min(source.room, target.room);
    int p = source.number;
    int i = source.index;
    int q = target.number;
    int j = target.index;
    if ((hasShortParts(from) || hasShortParts(to))
        && isFlatOrFlatParts(from)
        && isFlatOrFlatParts(to)) {
      ElementMove.across(from.type(), source.spans, p, i, target.spans, q, j, count);
      return count;
    }
    for (int rest = count, run; rest > 0; rest -= run, i += run, j += run) {
      if (i == source.spans[p].length()) {
        p++;
        i = 0;
      }
      if (j == target.spans[q].length()) {
        q++;
        j = 0;
      }
      run = Math.min(rest, Math.min(source.spans[p].length() - i, target.spans[q].length() - j));
      copy(source.spans[p], i, target.spans[q], j, run);
    }
    return count;
  }

  private static boolean hasShortParts(Span span) {
    return span.memory instanceof Parts parts
        && parts.length() <= (long) Layout.SHORT_RUN * parts.array().length;
  }

  private static boolean isFlatOrFlatParts(Span span) {
    return span.memory instanceof Parts parts ? parts.areFlat() : span.layout == null;
  }

  /** Tells whether a position in the span's memory leads to an element with no further layout. */
  private static boolean isShallow(Span span) {
    return !(span.memory instanceof Parts parts) || parts.areFlat();
  }

  private static boolean suitsTableLoops(Span span) {
    return hasTable(span) ? isArray(span.memory) : !(span.memory instanceof Parts);
  }

  private static boolean isArray(Object memory) {
    return memory.getClass().isArray();
  }

  private static boolean hasTable(Span span) {
    return span.layout != null && span.layout.table().length > 0;
  }

  /** Copies by the layouts' tables. A side that has no table contributes one run. */
  private static int copyTabled(Span from, int fromIndex, Span to, int toIndex, int left) {
    Layout source = hasTable(from) ? from.layout : null;
    Layout target = hasTable(to) ? to.layout : null;
    int count =
        Math.min(
            source == null ? from.run(fromIndex, CONSECUTIVE.length) : source.tabled(fromIndex),
            target == null ? to.run(toIndex, CONSECUTIVE.length) : target.tabled(toIndex));
    count = Math.min(count, left);
    int[] fromTable = source == null ? CONSECUTIVE : source.table();
    int fromSlot = source == null ? 0 : source.slot(fromIndex);
    int[] toTable = target == null ? CONSECUTIVE : target.table();
    int toSlot = target == null ? 0 : target.slot(toIndex);
    int i = from.position(fromIndex) - fromTable[fromSlot];
    int j = to.position(toIndex) - toTable[toSlot];
    ElementType type = from.type();
    if (!suitsTableLoops(from) || !suitsTableLoops(to)) {
      ElementMove.tabled(
          type, from.memory, i, fromTable, fromSlot, to.memory, j, toTable, toSlot, count);
    } else if (target == null && isArray(to.memory)) {
      TableLoops.gather(type, from.memory, i, fromTable, fromSlot, to.memory, j, count);
    } else if (source == null && isArray(from.memory)) {
      TableLoops.scatter(type, to.memory, j, toTable, toSlot, from.memory, i, count);
    } else {
      // Two loops between arrays, or one and a bulk move, are quicker than one loop that does both.
      Object stage = Staging.array(type, 0);
      count = Math.min(count, Staging.length(type));
      if (source == null) {
        move(type, from.memory, i, stage, 0, count);
      } else {
        TableLoops.gather(type, from.memory, i, fromTable, fromSlot, stage, 0, count);
      }
      if (target == null) {
        move(type, stage, 0, to.memory, j, count);
      } else {
        TableLoops.scatter(type, to.memory, j, toTable, toSlot, stage, 0, count);
      }
    }
    return count;
  }

  /** Copies from an indexed span to a flat one if {@code packs}, and the other way if not. */
  private static int copyBlocks(
      Span span, Layout.Indexed blocks, int index, Span flat, int at, int count, boolean packs) {
    Starts starts = blocks.starts();
    for (int block = starts.blockAt(index), done = 0, run; done < count; block++, done += run) {
      int position = span.base() + blocks.offsets()[block] + index + done - starts.of(block);
      run = Math.min(count - done, starts.of(block + 1) - index - done);
      if (packs) {
        move(span.type(), span.memory, position, flat.memory, flat.base() + at + done, run);
      } else {
        move(span.type(), flat.memory, flat.base() + at + done, span.memory, position, run);
      }
    }
    return count;
  }

  /**
   * Copies runs that lie a stride apart. If one side's run is longer, it is treated as several runs
   * of the other side's length, back to back.
   */
  private static int copyRuns(Span from, int fromIndex, Span to, int toIndex, int left) {
    int fromAt = from.position(fromIndex);
    int fromRun = from.run(fromIndex, left);
    int toAt = to.position(toIndex);
    int toRun = to.run(toIndex, left);
    int run = Math.min(fromRun, toRun);
    int times =
        Math.min(
            left / run,
            Math.min(
                fromRun > run ? fromRun / run : from.repeats(fromIndex),
                toRun > run ? toRun / run : to.repeats(toIndex)));
    int fromStride = fromRun > run ? run : from.stride();
    int toStride = toRun > run ? run : to.stride();
    for (int n = 0; n < times; n++) {
      move(from.type(), from.memory, fromAt + n * fromStride, to.memory, toAt + n * toStride, run);
    }
    return times * run;
  }

  static void move(ElementType type, Object from, int fromAt, Object to, int toAt, int count) {
    if (from instanceof Pieces source) {
      source.copyTo(fromAt, to, toAt, count);
    } else if (to instanceof Pieces target) {
      target.copyFrom(from, fromAt, toAt, count);
    } else if (from instanceof Buffer source) {
      if (to instanceof Buffer target) {
        transfer(type, source, fromAt, target, toAt, count);
      } else {
        get(type, source, fromAt, to, toAt, count);
      }
    } else if (to instanceof Buffer target) {
      put(type, from, fromAt, target, toAt, count);
    } else {
      System.arraycopy(from, fromAt, to, toAt, count);
    }
  }

  private static void transfer(
      ElementType type, Buffer from, int fromAt, Buffer to, int toAt, int count) {
    switch (type) {
      case DOUBLE -> ((DoubleBuffer) to).put(toAt, (DoubleBuffer) from, fromAt, count);
      case FLOAT -> ((FloatBuffer) to).put(toAt, (FloatBuffer) from, fromAt, count);
      case LONG -> ((LongBuffer) to).put(toAt, (LongBuffer) from, fromAt, count);
      case INT -> ((IntBuffer) to).put(toAt, (IntBuffer) from, fromAt, count);
      case SHORT -> ((ShortBuffer) to).put(toAt, (ShortBuffer) from, fromAt, count);
      case CHAR -> ((CharBuffer) to).put(toAt, (CharBuffer) from, fromAt, count);
      case BOOLEAN, BYTE, OBJECT -> ((ByteBuffer) to).put(toAt, (ByteBuffer) from, fromAt, count);
    }
  }

  private static void get(
      ElementType type, Buffer from, int fromAt, Object to, int toAt, int count) {
    switch (type) {
      case DOUBLE -> ((DoubleBuffer) from).get(fromAt, (double[]) to, toAt, count);
      case FLOAT -> ((FloatBuffer) from).get(fromAt, (float[]) to, toAt, count);
      case LONG -> ((LongBuffer) from).get(fromAt, (long[]) to, toAt, count);
      case INT -> ((IntBuffer) from).get(fromAt, (int[]) to, toAt, count);
      case SHORT -> ((ShortBuffer) from).get(fromAt, (short[]) to, toAt, count);
      case CHAR -> ((CharBuffer) from).get(fromAt, (char[]) to, toAt, count);
      case BYTE, OBJECT -> ((ByteBuffer) from).get(fromAt, (byte[]) to, toAt, count);
      case BOOLEAN ->
          ElementMove.getBooleans((ByteBuffer) from, fromAt, (boolean[]) to, toAt, count);
    }
  }

  private static void put(
      ElementType type, Object from, int fromAt, Buffer to, int toAt, int count) {
    switch (type) {
      case DOUBLE -> ((DoubleBuffer) to).put(toAt, (double[]) from, fromAt, count);
      case FLOAT -> ((FloatBuffer) to).put(toAt, (float[]) from, fromAt, count);
      case LONG -> ((LongBuffer) to).put(toAt, (long[]) from, fromAt, count);
      case INT -> ((IntBuffer) to).put(toAt, (int[]) from, fromAt, count);
      case SHORT -> ((ShortBuffer) to).put(toAt, (short[]) from, fromAt, count);
      case CHAR -> ((CharBuffer) to).put(toAt, (char[]) from, fromAt, count);
      case BYTE, OBJECT -> ((ByteBuffer) to).put(toAt, (byte[]) from, fromAt, count);
      case BOOLEAN ->
          ElementMove.putBooleans((boolean[]) from, fromAt, (ByteBuffer) to, toAt, count);
    }
  }
}
