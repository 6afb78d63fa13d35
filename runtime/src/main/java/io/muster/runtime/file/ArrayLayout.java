package io.muster.runtime.file;

import io.muster.SharedFiles.Dtype;
import io.muster.runtime.data.Boxes;
import io.muster.runtime.data.Span;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * How an array lies in its file. Whatever the layout, the file is a row-major array of real
 * numbers: a column-major file holds the transposed array, and a complex one has a last dimension
 * of two.
 */
record ArrayLayout(long firstByte, Dtype dtype, ByteOrder order, boolean columnMajor) {
  long fileBytes(ArrayBox box) {
    return firstByte + box.arrayElements() * Dtypes.bytes(dtype);
  }

  /** Returns the box of the file's real numbers that a box of the user's array stands for. */
  ArrayBox inFile(ArrayBox box) {
    ArrayBox ordered = columnMajor ? box.transposed() : box;
    return Dtypes.components(dtype) == 1 ? ordered : ordered.ofPairs();
  }

  /** Returns the elements of a box in the order of the file. */
  Span inFile(Span elements, ArrayBox box) {
    return columnMajor
        ? Boxes.transposed(elements, box.lengths(), Dtypes.components(dtype))
        : elements;
  }

  /** Words the index of one of the file's real numbers as an index of the user's array. */
  String describe(long[] indexInFile) {
    long[] index = new long[indexInFile.length - (Dtypes.components(dtype) - 1)];
    Arrays.setAll(index, d -> indexInFile[columnMajor ? index.length - 1 - d : d]);
    return index.length == 1 ? Long.toString(index[0]) : Arrays.toString(index);
  }
}
