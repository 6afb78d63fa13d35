package io.muster.testkit;

/**
 * Something that can go wrong in a {@link MusterTestKit}. It does nothing until one of these
 * methods is called, and happens once for each such call. All are local, and any thread may call
 * them, a rank's included.
 *
 * <p>A call is named by its method, as in {@code "allReduce"}: any method of a communicator, or of
 * a window, barrier or other handle that one returns. Overloads count together, from when the fault
 * is set. The calls of a rank's tasks count, as do those that {@code Resilient} makes for it and
 * those of its replacement. A fault that is set and never happens fails {@link
 * MusterTestKit#close}.
 *
 * <p>The name {@code "task"} stands for the whole task of a {@code call}: {@link #before} its first
 * instruction, or {@link #after} its last but before its result leaves.
 */
public interface Fault {
  /**
   * Makes it happen, and returns once it has. The others may not have noticed yet.
   *
   * @throws IllegalStateException if its victim is dead already, or the kit is closed
   */
  void now();

  /**
   * Makes it happen just before a rank's {@code nth} call of a method, counted from 1.
   *
   * @param rank the caller's {@code Rank.id()}
   * @throws IllegalArgumentException if {@code rank} is negative or {@code nth} is not positive
   * @throws IllegalStateException if the kit is closed
   */
  void before(int rank, String call, int nth);

  /** As {@link #before}, but when that call has returned or thrown, before its caller goes on. */
  void after(int rank, String call, int nth);
}
