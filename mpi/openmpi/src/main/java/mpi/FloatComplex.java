package mpi;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;

/** A view of one {@link MPI#FLOAT_COMPLEX}: a real part, followed by an imaginary part. */
public final class FloatComplex {
  private final FloatBuffer parts;
  private final int real;

  private FloatComplex(FloatBuffer parts, int index) {
    this.parts = parts;
    this.real = 2 * index;
  }

  /** Views the first complex number of a buffer. */
  public static FloatComplex get(FloatBuffer buffer) {
    return get(buffer, 0);
  }

  /** Views a complex number of a buffer. The index counts complex numbers. */
  public static FloatComplex get(FloatBuffer buffer, int index) {
    return new FloatComplex(buffer, index);
  }

  /** Views the first complex number of an array. */
  public static FloatComplex get(float[] array) {
    return get(array, 0);
  }

  /** Views a complex number of an array. The index counts complex numbers. */
  public static FloatComplex get(float[] array, int index) {
    return new FloatComplex(FloatBuffer.wrap(array), index);
  }

  /** Views the first complex number of a buffer. */
  public static FloatComplex get(ByteBuffer buffer) {
    return get(buffer, 0);
  }

  /** Views a complex number of a buffer. The index counts complex numbers. */
  public static FloatComplex get(ByteBuffer buffer, int index) {
    return new FloatComplex(buffer.asFloatBuffer(), index);
  }

  /** Reads the real part. */
  public float getReal() {
    return parts.get(real);
  }

  /** Writes the real part. */
  public void putReal(float value) {
    parts.put(real, value);
  }

  /** Reads the imaginary part. */
  public float getImag() {
    return parts.get(real + 1);
  }

  /** Writes the imaginary part. */
  public void putImag(float value) {
    parts.put(real + 1, value);
  }

  /** Returns a buffer that starts at this number. */
  public FloatBuffer getBuffer() {
    return real == 0 ? parts : MPI.slice(parts, real);
  }
}
