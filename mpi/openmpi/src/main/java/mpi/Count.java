package mpi;

/** A number of elements that may not fit an int. */
@SuppressWarnings({"rawtypes", "ComparableType"}) // Programs link against the raw Comparable.
public final class Count implements Comparable {
  private long count;

  /** Wraps a number. */
  public Count(long count) {
    this.count = count;
  }

  /** Returns the number. */
  public long getCount() {
    return count;
  }

  /** Replaces the number. */
  public void setCount(long count) {
    this.count = count;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Count that && that.count == count;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(count);
  }

  /** Orders counts by their numbers, and puts a count before any other object. */
  @Override
  public int compareTo(Object other) {
    return other instanceof Count that ? Long.compare(count, that.count) : -1;
  }
}
