package io.muster.runtime.data;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Tells a receiver where a value's {@linkplain Pieces array pieces} lie. Evenly spaced arrays of
 * one type and length, such as the rows of a matrix, take one entry together. Past {@value
 * #MAX_SERIES} entries the smallest are left out, and their arrays arrive as ordinary bytes.
 */
final class ArrayTable {
  private static final int MAX_SERIES = 240;
  private static final int SERIES_BYTES = 1 + 4 * Integer.BYTES;

  /** So many arrays of one type and length, each {@code stride} bytes after the one before. */
  record Series(ElementType type, int length, int first, int stride, int count) {
    int start(int index) {
      return first + index * stride;
    }

    int bytesEach() {
      return (int) type.bytes(length);
    }

    private boolean goesOnWith(Span array, int start) {
      return array.type() == type
          && array.length() == length
          && (count == 1 || start == start(count));
    }

    private Series with(int start) {
      return new Series(type, length, first, start - start(count - 1), count + 1);
    }
  }

  private ArrayTable() {}

  static byte[] encode(Span[] pieces) {
    List<Series> all = new ArrayList<>();
    int start = 0;
    for (Span piece : pieces) {
      if (piece.type() != ElementType.OBJECT) {
        int last = all.size() - 1;
        if (last >= 0 && all.get(last).goesOnWith(piece, start)) {
          all.set(last, all.get(last).with(start));
        } else {
          all.add(new Series(piece.type(), piece.length(), start, 0, 1));
        }
      }
      start += (int) piece.bytes();
    }
    if (all.size() > MAX_SERIES) {
      all.sort(Comparator.comparingInt(series -> -series.bytesEach() * series.count));
      all.subList(MAX_SERIES, all.size()).clear();
      all.sort(Comparator.comparingInt(Series::first));
    }
    ByteBuffer table = ByteBuffer.allocate(all.size() * SERIES_BYTES);
    for (Series series : all) {
      table.put((byte) series.type.ordinal()).putInt(series.length);
      table.putInt(series.first).putInt(series.stride).putInt(series.count);
    }
    return table.array();
  }

  static List<Series> decode(byte[] table) {
    List<Series> all = new ArrayList<>();
    for (ByteBuffer in = ByteBuffer.wrap(table); in.hasRemaining(); ) {
      ElementType type = ElementType.ofCode(in.get());
      all.add(new Series(type, in.getInt(), in.getInt(), in.getInt(), in.getInt()));
    }
    return all;
  }
}
