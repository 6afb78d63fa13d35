package mpi;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;

/** A view of one {@link MPI#DOUBLE_COMPLEX}: a real part, followed by an imaginary part. */
public final class DoubleComplex {
  private final DoubleBuffer parts;
  private final int real;

  private DoubleComplex(DoubleBuffer parts, int index) {
    this.parts = parts;
    this.real = 2 * index;
  }

  /** Views the first complex number of a buffer. */
  public static DoubleComplex get(DoubleBuffer buffer) {
    return get(buffer, 0);
  }

  /** Views a complex number of a buffer. The index counts complex numbers. */
  public static DoubleComplex get(DoubleBuffer buffer, int index) {
    return new DoubleComplex(buffer, index);
  }

  /** Views the first complex number of an array. */
  public static DoubleComplex get(double[] array) {
    return get(array, 0);
  }

  /** Views a complex number of an array. The index counts complex numbers. */
  public static DoubleComplex get(double[] array, int index) {
    return new DoubleComplex(DoubleBuffer.wrap(array), index);
  }

  /** Views the first complex number of a buffer. */
  public static DoubleComplex get(ByteBuffer buffer) {
    return get(buffer, 0);
  }

  /** Views a complex number of a buffer. The index counts complex numbers. */
  public static DoubleComplex get(ByteBuffer buffer, int index) {
    return new DoubleComplex(buffer.asDoubleBuffer(), index);
  }

  /** Reads the real part. */
  public double getReal() {
    return parts.get(real);
  }

  /** Writes the real part. */
  public void putReal(double value) {
    parts.put(real, value);
  }

  /** Reads the imaginary part. */
  public double getImag() {
    return parts.get(real + 1);
  }

  /** Writes the imaginary part. */
  public void putImag(double value) {
    parts.put(real + 1, value);
  }

  /** Returns a buffer that starts at this number. */
  public DoubleBuffer getBuffer() {
    return real == 0 ? parts : MPI.slice(parts, real);
  }
}
