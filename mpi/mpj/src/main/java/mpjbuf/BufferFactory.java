package mpjbuf;

/** Makes what a {@link Buffer} is constructed from. */
public abstract class BufferFactory {
  public BufferFactory() {}

  public static RawBuffer create(int capacity) {
    return () -> capacity;
  }

  /** Does nothing, since the garbage collector frees the memory. */
  public static void destroy(RawBuffer buffer) {}
}
