package mpjdev;

/** The fields that {@code mpi.Status} inherits. */
public class Status {
  public int source;
  public int tag;

  /** Where the request stands in the array that was given to {@code Waitany} or its like. */
  public int index;

  /** The message's length in elements of its base type. */
  public int count;

  /** The same as {@link #count}. */
  public int numEls;

  /** The message's size, or 0 for objects. */
  public int countInBytes;

  public Status() {}
}
