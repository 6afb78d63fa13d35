package mpjbuf;

/** Stands for the memory of a {@link Buffer}. Here it only carries a size. */
public interface RawBuffer {
  int getCapacity();

  /** Does nothing, since the garbage collector frees the memory. */
  default void free() {}
}
