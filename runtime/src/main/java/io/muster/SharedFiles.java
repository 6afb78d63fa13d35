package io.muster;

import io.muster.runtime.collective.CollectiveKind;
import io.muster.runtime.data.Opaque;
import io.muster.runtime.file.ArrayBox;
import io.muster.runtime.file.ArrayReader;
import io.muster.runtime.file.ArrayWriter;
import io.muster.runtime.file.FileCall;
import io.muster.runtime.file.LineReader;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One array in one file, which the members of a communicator write or read together. The file does
 * not record how the array was divided, so any number of ranks can read it. Every rank must see the
 * same folder. The members can also share out the {@link #lines} of a text file.
 *
 * <p><b>Formats.</b> A file whose name ends in {@code .npy}, in either case, is in NumPy's format.
 * Any other holds the bare elements in row-major order, little-endian, with a byte for a boolean.
 * An {@code .npz}, and a NumPy file under another name, are refused.
 *
 * <p><b>Types.</b> A {@code .npy} file is read into any slice that holds each of the values in its
 * part exactly. A complex number takes two elements of a slice, the real half first, and counts as
 * one in a shape or a part.
 *
 * <p><b>Buffers.</b> A call's slice is free when it returns or throws. A read that throws may have
 * filled a part of it.
 *
 * <p><b>Errors.</b> What goes wrong on one rank is thrown on all, with the same message, and the
 * communicator stays usable: {@link IllegalArgumentException} for a slice that does not fit its
 * part or a value that the type to write cannot hold, {@link MismatchException} if ranks disagree
 * with each other, the file has another shape, or a slice cannot hold one of its values, and {@link
 * MusterException} for a file that cannot be read or written.
 *
 * <p><b>Failures.</b> A death, a revocation, an interrupt or a rank that is in another call ends a
 * call as it ends any collective. A written file appears whole or not at all: a write that throws
 * leaves the old file, or, if it was cut off in its last step, the whole new one.
 */
public final class SharedFiles {
  private SharedFiles() {}

  /** The type of a file's elements, by NumPy's names. */
  public enum Dtype {
    /** A byte that is 0 or 1; Java's {@code boolean}. */
    BOOL,
    /** Java's {@code byte}. */
    INT8,
    /** An integer from 0 to 255. */
    UINT8,
    /** Java's {@code short}. */
    INT16,
    /** Java's {@code char}. */
    UINT16,
    /** Java's {@code int}. */
    INT32,
    /** An integer from 0 to 2^32 - 1. */
    UINT32,
    /** Java's {@code long}. */
    INT64,
    /** An integer from 0 to 2^64 - 1. */
    UINT64,
    /** A float of IEEE 754's half precision. */
    FLOAT16,
    /** Java's {@code float}. */
    FLOAT32,
    /** Java's {@code double}. */
    FLOAT64,
    /** A pair of floats. */
    COMPLEX64,
    /** A pair of doubles. */
    COMPLEX128
  }

  /** One rank's box of the whole array, from {@link #part}. Immutable. */
  public static final class Part extends Opaque<ArrayBox> {
    private Part(ArrayBox box) {
      super(box);
    }

    /** Local: gives the box and the shape, for diagnostics. */
    @Override
    public String toString() {
      return contentOf(this).toString();
    }
  }

  /**
   * Local: describes the box of a row-major array of {@code shape} that has {@code lengths[d]}
   * elements from {@code start[d]} on in each dimension d. A rank with nothing to write or read
   * gives a length of 0. The three arrays are copied.
   *
   * @throws IllegalArgumentException if the arrays differ in length, there are over 32 dimensions,
   *     or the box reaches outside or has 2^31 elements or more
   */
  public static Part part(long[] shape, long[] start, int[] lengths) {
    return new Part(ArrayBox.checked(shape, start, lengths));
  }

  /**
   * Collective: writes the members' {@code data} one after another in rank order, as an array of
   * one dimension. Their lengths may differ.
   */
  public static void write(Communicator c, Path file, Slice data) {
    writeArray(c, file, data, null, null);
  }

  /**
   * Collective: writes each member's {@code data}, in row-major order, as its part of the array.
   * The file is on the disk on return.
   *
   * @throws MismatchException unless the parts cover every element exactly once
   */
  public static void write(Communicator c, Path file, Slice data, Part part) {
    writeArray(c, file, data, boxOf(part), null);
  }

  /**
   * Collective: does what {@link #write(Communicator, Path, Slice, Part)} does, and stores the
   * values as another type. A float is rounded to the nearest value of a narrower float type.
   *
   * @throws IllegalArgumentException for any other value that the type cannot hold exactly, or a
   *     finite one that would round to infinity; the message gives its index
   */
  public static void write(Communicator c, Path file, Slice data, Part part, Dtype as) {
    if (as == null) {
      throw new IllegalArgumentException("the Dtype is null");
    }
    writeArray(c, file, data, boxOf(part), as);
  }

  /**
   * Collective: fills the members' {@code into} one after another in rank order, from an array of
   * one dimension that is as long as they are together.
   */
  public static void read(Communicator c, Path file, Slice into) {
    readArray(c, file, into, null);
  }

  /**
   * Collective: fills each member's {@code into} with its part of the array, in row-major order
   * whatever the file's. Parts may overlap, and need not cover the array.
   */
  public static void read(Communicator c, Path file, Slice into, Part part) {
    readArray(c, file, into, boxOf(part));
  }

  /**
   * Collective: returns the shape of the array in a {@code .npy} file.
   *
   * @throws IllegalArgumentException for any other file, which does not record one
   */
  public static long[] shape(Communicator c, Path file) {
    return new FileCall(c, CollectiveKind.FILE_SHAPE, file, Slice::new).get(ArrayReader::shape);
  }

  /**
   * Collective: returns the type of the elements in a {@code .npy} file.
   *
   * @throws IllegalArgumentException for any other file, which does not record one
   * @throws MismatchException if it holds strings, records or another type that is no {@link Dtype}
   */
  public static Dtype dtype(Communicator c, Path file) {
    return new FileCall(c, CollectiveKind.FILE_DTYPE, file, Slice::new).get(ArrayReader::dtype);
  }

  /**
   * Collective: opens a UTF-8 text file, and returns this member's share of its lines, in order.
   * Each line goes to exactly one member, and the shares follow each other in rank order. They have
   * about the same number of bytes, so some may have no line.
   *
   * <p>A line ends at an LF, a CR or both, which it does not include, or at the end of the file. A
   * byte order mark at the start is left out.
   *
   * <p>Reading the stream is local, and no death affects it. It throws {@link MusterException} on
   * this member alone if it meets bytes that are not UTF-8, or cannot read on. The file is closed
   * after the share's last line, after such an error, or by closing the stream.
   *
   * @throws MusterException on every member, if one of them cannot open the file
   * @throws MismatchException on every member, if they see different files
   */
  public static Stream<String> lines(Communicator c, Path file) {
    return new FileCall(c, CollectiveKind.FILE_LINES, file, Slice::new).get(LineReader::open);
  }

  private static void writeArray(
      Communicator c, Path file, Slice data, @Nullable ArrayBox box, @Nullable Dtype as) {
    new FileCall(c, CollectiveKind.FILE_WRITE, file, Slice::new)
        .run(call -> ArrayWriter.write(call, data, box, as));
  }

  private static void readArray(Communicator c, Path file, Slice into, @Nullable ArrayBox box) {
    new FileCall(c, CollectiveKind.FILE_READ, file, Slice::new)
        .run(call -> ArrayReader.read(call, into, box));
  }

  private static ArrayBox boxOf(@Nullable Part part) {
    if (part == null) {
      throw new IllegalArgumentException("the part is null; for no elements, give a length of 0");
    }
    return Opaque.contentOf(part);
  }
}
