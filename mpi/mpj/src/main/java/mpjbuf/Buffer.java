package mpjbuf;

import java.util.Arrays;

/**
 * What {@code Comm.Pack} writes to and {@code Comm.Unpack} reads from. It is sent and received as
 * {@code MPI.PACKED}, always whole, and it grows as needed. MPJ Express's calls that read and write
 * sections are left out.
 */
public class Buffer {
  private final RawBuffer raw;
  private byte[] bytes = new byte[0];
  private int size;

  public Buffer(int capacity) {
    raw = BufferFactory.create(capacity);
  }

  /** The offset and the capacity do not matter here. */
  public Buffer(RawBuffer raw, int offset, int capacity) {
    this.raw = raw;
  }

  public RawBuffer getStaticBuffer() {
    return raw;
  }

  /** Returns how many bytes a nonblocking receive can take, unless it gives a larger count. */
  public int getCapacity() {
    return Math.max(raw.getCapacity(), bytes.length);
  }

  public int getSize() {
    return size;
  }

  /** Cuts or extends the contents. */
  public void setSize(int size) {
    if (size > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(size, 2 * bytes.length));
    }
    this.size = size;
  }

  /** Returns the array whose first {@link #getSize} bytes are the contents, until that grows. */
  public byte[] getDynamicBuffer() {
    return bytes;
  }

  /** Makes an array the contents. */
  public void setDynamicBuffer(byte[] contents) {
    bytes = contents;
    size = contents.length;
  }

  /** Does nothing, since a buffer can be read at any time. */
  public void commit() {}

  public void clear() {
    size = 0;
  }

  public void free() {
    setDynamicBuffer(new byte[0]);
  }
}
